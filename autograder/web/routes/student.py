"""A student's pages. Each finds its student from the cookie alone, so no address names another."""

import asyncio
from pathlib import PurePosixPath

from fastapi import APIRouter
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import Response

from autograder.gradebook.totals import course_total
from autograder.grading import intake
from autograder.notebook import Notebook
from autograder.reports import pages
from autograder.results import Status
from autograder.submissions import screening, selection
from autograder.submissions.archives import Entry, Unusable
from autograder.submissions.discovery import RawSubmission
from autograder.submissions.source import SubmissionSource
from autograder.web import packing
from autograder.web.auth import Student
from autograder.web.context import RequestContext, filename
from autograder.web.errors import HTTPError, NotFound
from autograder.web.limits import STUDENT_BYTES, check_size
from autograder.web.responses import download, redirect, url
from autograder.web.student_view import StudentView

_WAIT_SECONDS = 2  # for the checks, before a receipt is shown without them

router = APIRouter()


@router.get("/")
def home(context: Student) -> Response:
    views = [StudentView.of(context, each) for each in context.state.queues.values()]
    views = [each for each in views if each.is_listed]
    entries = {view.book.name: view.entry for view in views if view.entry}
    settings = context.state.course_settings
    total = course_total(views[0].person, entries, settings) if entries and settings else None
    return context.page("home", views=views, total=total)


@router.get("/assignments/{name}")
def assignment(context: Student) -> Response:
    if not (view := _view(context)).why_closed:
        context.queue.warm_soon()
    return context.page("assignment", view=view, flaw="")


@router.get("/assignments/{name}/handout")
def handout(context: Student) -> Response:
    assignment = _view(context).book.assignment
    if not assignment.is_in_course:
        raise NotFound
    return download(f"{assignment.name}.zip", packing.handout(assignment))


@router.get("/assignments/{name}/report")
def report(context: Student) -> Response:
    if not (view := _view(context)).grade:
        raise HTTPError(404, "There is no report yet", "It will be here when grades are published.")
    return download(f"{view.book.name}.html", pages.feedback(view.graded, view.grade))


@router.post("/assignments/{name}")
def upload(context: Student) -> Response:
    if (view := _view(context)).why_closed:
        why = f"{view.why_closed} Nothing was stored, and whatever you handed in before stands."
        raise HTTPError(409, "That was not handed in", f"{why} If you need more time, ask staff.")
    try:
        number = _store(context, view)
    except Unusable as flaw:  # refused, so that it cannot take the place of a good attempt
        return context.page("assignment", 422, view=view, flaw=str(flaw))
    context.queue.dispatch()
    return redirect(url("assignments", view.book.name, "attempts", number))


@router.get("/assignments/{name}/attempts/{number}")
async def receipt(context: Student, number: int) -> Response:
    def page() -> Response:
        view = _view(context)
        return context.page("receipt", view=view, number=number, upload=view.upload(number))

    sender = await run_in_threadpool(lambda: _view(context).upload(number).attempt.sender)
    if checking := context.queue.checking.get(sender):
        await asyncio.wait([asyncio.wrap_future(checking)], timeout=_WAIT_SECONDS)
    return await run_in_threadpool(page)


@router.get("/assignments/{name}/attempts/{number}/files")
def files(context: Student, number: int) -> Response:
    submission = _view(context).upload(number).attempt.submission
    return download(*packing.submission(context.gradebook, submission, context.actor))


def _view(context: RequestContext) -> StudentView:
    if not (view := StudentView.of(context, context.queue)).is_listed:
        raise NotFound
    return view


def _store(context: RequestContext, view: StudentView) -> int:
    """Return the number of the upload's receipt."""
    entries = tuple(
        Entry(PurePosixPath(filename(each)), each.size or 0, each.file.read)
        for each in context.uploads("notebook")
    )
    files = selection.unpack(RawSubmission(view.person.student, entries, SubmissionSource()))
    check_size(size := sum(map(len, files.values())), STUDENT_BYTES)
    growth = max(0, size - sum(entry.size for entry in entries))
    context.state.throttle.charge(view.person.student, growth, is_request=False)
    _refuse_step_back(view, selection.choose(files, view.book.assignment.signature).notebook)
    names = ", ".join(str(entry.path) for entry in entries)
    return intake.record_upload(view.book, view.person, files, names[:300], context.time)


def _refuse_step_back(view: StudentView, notebook: Notebook) -> None:
    for attempt in view.work.contenders("latest"):
        earlier = view.book.reader.submission(attempt.submission).notebook
        if missing := sorted(earlier.files - notebook.files):
            why = f"It lacks {missing[0]}.ipynb, which you had handed in. Send them all together."
            raise Unusable(Status.EMPTY, why)
        if screening.takes_answers_away(notebook, earlier, view.book.assignment.signature):
            raise Unusable(
                Status.EMPTY,
                "It lacks answers that you have handed in and adds none. Send your own saved "
                "notebook, together with any files that it needs.",
            )
