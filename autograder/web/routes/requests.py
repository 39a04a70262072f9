"""Regrade requests: a student asks about one question, and staff answer from a queue."""

from fastapi import APIRouter
from fastapi.responses import Response

from autograder.errors import UserError
from autograder.gradebook.adjustments import Adjustment, Mark, Override
from autograder.gradebook.events import EventKind
from autograder.gradebook.grade import Grade
from autograder.gradebook.requests import RegradeRequest
from autograder.web import clashes
from autograder.web.auth import Staff, Student
from autograder.web.context import RequestContext
from autograder.web.errors import HTTPError, NotFound
from autograder.web.responses import redirect, url
from autograder.web.student_view import StudentView

_MAX_MESSAGE = 2000  # characters
_MAX_PER_QUESTION = 3

router = APIRouter()


@router.post("/assignments/{name}/requests")
def ask(context: Student) -> Response:
    view, question = StudentView.of(context, context.queue), context.text("question")
    message = context.text("message")
    with context.gradebook.db.transaction():
        if not view.grade or question not in view.grade.scores:
            raise NotFound
        earlier = [each for each in view.requests if each.question == question]
        if any(each.answer is None and each.message == message for each in earlier):
            flaw = ""  # a second click
        elif not (flaw := _why_not(message, earlier)):
            summary = f"{context.actor} asked about {question}"
            event = view.book.add_event(EventKind.REQUEST, summary, context.actor)
            context.gradebook.requests.add(event, view.person.id, question, message)
    if flaw:
        return context.page("assignment", 422, view=view, flaw="", request_flaw=flaw)
    return redirect(url("assignments", view.book.name) + "#requests")


@router.get("/staff/assignments/{name}/requests")
def queue(context: Staff) -> Response:
    return _page(context)


@router.post("/staff/assignments/{name}/requests")
def answer(context: Staff) -> Response:
    book, text = context.book, context.text("answer")
    with context.gradebook.db.transaction():
        found = (
            r for r in context.gradebook.requests.of(book.name) if r.id == context.id("request")
        )
        if not (request := next(found, None)):
            raise NotFound
        if request.answer is not None and request.answer != text:
            why = f"{request.answerer} has answered this meanwhile: “{request.answer}”"
            raise HTTPError(409, "That was not stored", f"{why} You wrote: “{text}”")
        if not text:
            raise UserError("Write an answer. The student reads it.")
        if request.answer is None:
            if context.text("points") and (flaw := _change_score(context, request)):
                return _page(context, 409, flaw)
            summary = f"Answered a request about {request.question}"
            event = book.add_event(EventKind.REQUEST, summary, context.actor)
            context.gradebook.requests.answer(request.id, event, text)
    return context.to_tab("requests")


def _why_not(message: str, earlier: list[RegradeRequest]) -> str:
    if not 0 < len(message) <= _MAX_MESSAGE:
        return f"Say what was missed, in at most {_MAX_MESSAGE} characters."
    if any(each.answer is None for each in earlier):
        return "You have asked about this question, and staff have yet to answer."
    if len(earlier) >= _MAX_PER_QUESTION:
        return f"You have asked about this question {len(earlier)} times. Talk to your instructor."
    return ""


def _page(context: RequestContext, status: int = 200, flaw: str = "") -> Response:
    book, graded, rows = context.book, context.queue.loaded.grades(), []
    for request in context.gradebook.requests.of(book.name):
        for person in book.people.owners(request.identity):
            grade = graded.of(person)
            is_open = grade and request.answer is None
            seen = clashes.newest_seen(book, book.work_of(person)) if is_open else 0
            rows.append((request, person, grade, seen))
    return context.page("requests", status, rows=rows, flaw=flaw)


def _change_score(context: RequestContext, request: RegradeRequest) -> str:
    """Store the new score, or return why it was not."""
    book, (person, *_) = context.book, context.book.people.owners(request.identity)
    work = book.work_of(person)
    grade = book.grades([person.id]).of(person)
    if not grade or grade.attempt.submission != context.id("submission"):
        return "Another attempt counts now. Look at it, and send this again."
    if grade.set_total:
        return "This student's total was set by hand. Change that on their page."
    try:
        new = _score_on_form(context, grade, request.question)
    except UserError as error:
        return str(error)
    if clash := clashes.find_clash(book, work, new, context.id("seen")):
        return f"{clash.event.actor} has changed this score meanwhile. Look, and send this again."
    summary = f"Changed {request.question} of {grade.student}"
    book.adjust([(grade.attempt.sender, new)], summary, context.actor, "A regrade request")
    return ""


def _score_on_form(context: RequestContext, grade: Grade, question: str) -> Adjustment:
    submission, tested = grade.attempt.submission, grade.from_tests(question)
    old = grade.marks.get(question) or grade.overrides.get(question)
    comment = old.comment if old else ""
    for test in grade.scheme.manual:
        if test.question == question:
            return Mark(submission, question, context.points(test.points), test.points, comment)
    if question not in grade.scheme.questions or tested is None:
        raise UserError(f"There is no score for `{question}` to change.")
    maximum = grade.scheme.maximum(question)
    return Override(submission, question, context.points(maximum), maximum, tested, comment)
