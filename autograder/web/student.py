"""A student's pages. Each finds its student from the cookie alone, so no address names another."""

import asyncio
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import PurePosixPath

from fastapi import APIRouter
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import Response

from autograder.course.lateness import Deadline, Lateness
from autograder.gradebook.standing import ClassResults
from autograder.gradebook.uploads import Upload
from autograder.notebook import Notebook
from autograder.reports import pages
from autograder.reports.score import ScoreReport, score_report
from autograder.results import Status
from autograder.submissions import selection
from autograder.submissions.archives import Entry, Unusable
from autograder.submissions.discovery import RawSubmission
from autograder.submissions.source import WEB, SubmissionSource
from autograder.web import packing
from autograder.web.desk import Desk
from autograder.web.limits import STUDENT_BYTES, Refusal, check_size
from autograder.web.owners import Owners
from autograder.web.visit import NOT_FOUND, Student, Visit, download, filename, redirect, url

_WAIT_SECONDS = 2  # for the checks, before a receipt is shown without them

router = APIRouter()


@dataclass(frozen=True)
class Task:
    """An assignment, as far as one student may know of it."""

    visit: Visit
    desk: Desk

    @classmethod
    def of(cls, visit: Visit) -> "Task":
        if not visit.desk.assignment.is_released:
            raise Refusal(404, *NOT_FOUND)
        return cls(visit, visit.desk)

    @cached_property
    def deadline(self) -> Deadline:
        return self.desk.deadline

    @cached_property
    def due(self) -> datetime | None:
        return self.deadline.due_for(self.names)

    @cached_property
    def uploads(self) -> list[Upload]:
        return self.visit.office.gradebook.uploads.of(self.desk.name, self.visit.account.student)

    @cached_property
    def is_open(self) -> bool:
        """Feedback shows the hidden tests, so nobody may both see it and upload."""
        is_extended = not self.deadline.extensions.keys().isdisjoint(self.names)
        has_time = is_extended and self.due is not None and self.visit.time < self.due
        return has_time or not self._is_published

    @cached_property
    def graded(self) -> ClassResults | None:
        graded = None if self.is_open else self.desk.grades(only=self.submitter)
        return graded if graded and self.submitter in graded.standings else None

    @cached_property
    def report(self) -> ScoreReport | None:
        return score_report(self.graded, self.submitter) if self.graded else None

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Those that an extension of theirs can be under."""
        account = self.visit.account
        other = self._owners.likely.get(account.student) if self.deadline.extensions else None
        return other or account.student, account.student, *account.ids

    @cached_property
    def submitter(self) -> str:
        """Their name in grades.csv, which is another if their work came through the LMS."""
        student, assignment = self.visit.account.student, self.desk.assignment
        is_set_aside = assignment.options.matches.get(student) == []
        if self.uploads and not is_set_aside:
            return student
        return self._owners.certain.get(student, student)

    def lateness(self, time: datetime) -> Lateness:
        return self.deadline.lateness(self.names, time, suspect=False)

    def upload(self, number: int) -> Upload:
        if not 0 < number <= len(self.uploads):
            raise Refusal(404, *NOT_FOUND)
        return self.uploads[number - 1]

    @cached_property
    def _owners(self) -> Owners:
        return Owners(self.visit.office.gradebook, self.desk)

    @cached_property
    def _is_published(self) -> bool:
        return self.visit.office.gradebook.decisions.is_published(self.desk.name)


@router.get("/")
def home(visit: Student) -> Response:
    desks = [desk for desk in visit.office.desks.values() if desk.assignment.is_released]
    return visit.page("home", tasks=[Task(visit, desk) for desk in desks])


@router.get("/assignments/{name}")
def assignment(visit: Student) -> Response:
    if (task := Task.of(visit)).is_open:
        task.desk.warm_soon()
    return visit.page("task", task=task, flaw="")


@router.get("/assignments/{name}/handout")
def handout(visit: Student) -> Response:
    assignment = Task.of(visit).desk.assignment
    if not assignment.is_in_course:
        raise Refusal(404, *NOT_FOUND)
    return download(f"{assignment.name}.zip", packing.handout(assignment))


@router.get("/assignments/{name}/report")
def report(visit: Student) -> Response:
    if not (task := Task.of(visit)).graded:
        raise Refusal(404, "There is no report yet", "It will be here when grades are published.")
    return download(f"{task.desk.name}.html", pages.feedback(task.graded, task.submitter))


@router.post("/assignments/{name}")
def upload(visit: Student) -> Response:
    if not (task := Task.of(visit)).is_open:
        why = "Its grades are published. Nothing was stored: ask your instructor for an extension."
        raise Refusal(409, "This assignment is closed", why)
    try:
        number = _store(task)
    except Unusable as flaw:  # refused, so that it cannot take the place of a good attempt
        return visit.page("task", 422, task=task, flaw=str(flaw))
    task.desk.catch_up()
    return redirect(url("assignments", task.desk.name, "attempts", number))


@router.get("/assignments/{name}/attempts/{number}")
async def receipt(visit: Student, number: int) -> Response:
    if checking := visit.desk.checking.get(visit.account.student):
        await asyncio.wait([asyncio.wrap_future(checking)], timeout=_WAIT_SECONDS)

    def page() -> Response:
        return visit.page("receipt", task=(task := Task.of(visit)), upload=task.upload(number))

    return await run_in_threadpool(page)


@router.get("/assignments/{name}/attempts/{number}/files")
def files(visit: Student, number: int) -> Response:
    return download(*packing.attempt(visit.office.gradebook, Task.of(visit).upload(number).key))


def _store(task: Task) -> int:
    """The attempt, its time and its receipt, all or nothing. Returns the receipt's number."""
    visit, desk = task.visit, task.desk
    account, gradebook = visit.account, visit.office.gradebook
    entries = [
        Entry(PurePosixPath(filename(each)), each.size or 0, each.file.read)
        for each in visit.uploads("notebook")
    ]
    origin = SubmissionSource(WEB, tuple(dict.fromkeys(task.names)), account.name, visit.time)
    files = selection.unpack(RawSubmission(account.student, tuple(entries), origin))
    check_size(size := sum(map(len, files.values())), STUDENT_BYTES)
    growth = max(0, size - sum(entry.size for entry in entries))
    visit.office.throttle.charge(account.student, growth, is_request=False)
    _refuse_step_back(task, selection.choose(files, desk.assignment.signature).notebook)
    key = desk.name, account.student, selection.digest(files)
    with gradebook.db.transaction():
        earlier = gradebook.uploads.of(*key[:2])
        if earlier and earlier[-1].key == key:  # a second click must not make it late
            return len(earlier)
        names = ", ".join(str(entry.path) for entry in entries)
        gradebook.add_attempt(key, files)
        gradebook.hand_in([(key, origin)])
        gradebook.uploads.add(Upload(key, len(earlier) + 1, names[:300], visit.time))
    return len(earlier) + 1


def _refuse_step_back(task: Task, notebook: Notebook) -> None:
    """Such as a forgotten helper file sent by itself, or the untouched handout."""
    is_answered, shelf = task.desk.assignment.signature.is_answered, task.desk.bench.shelf
    if is_answered(notebook) or not task.uploads:
        return
    if is_answered(shelf.work(task.uploads[-1].key, []).submission.notebook):
        why = "It holds none of your answers, so your last attempt stands."
        raise Unusable(Status.EMPTY, f"{why} Send your notebook and its files together.")
