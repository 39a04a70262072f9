"""The staff's page on one student's work, and the adjustments that are made there."""

from datetime import datetime

from fastapi import APIRouter
from fastapi.responses import JSONResponse, Response

from autograder.errors import UserError
from autograder.gradebook.adjustments import (
    Adjustment,
    Extension,
    Override,
    Total,
    Withdrawal,
)
from autograder.gradebook.grade import Grade
from autograder.gradebook.staff_actions import AttemptAction, act_on_attempt
from autograder.gradebook.student_work import StudentWork
from autograder.grading import regrading
from autograder.reports.attempts import attempt_rows
from autograder.reports.score import score_report
from autograder.roster.spreadsheet import number
from autograder.web import packing
from autograder.web.auth import Staff
from autograder.web.context import RequestContext
from autograder.web.errors import HTTPError, NotFound
from autograder.web.responses import download

_MAX_YEARS = 100

router = APIRouter(prefix="/staff/assignments/{name}")


@router.get("/submission")
def submission(context: Staff, student: str) -> Response:
    book, work = context.book, _work(context, student)
    graded = book.grades([work.identity])
    grade = graded.grades.get(work.student)
    people = [book.people[each] for each in work.people]
    identities = [each.id for person in people for each in person.identities]
    entries = context.gradebook.adjustments.about(book.name, identities)
    return context.page(
        "submission",
        work=work,
        people=people,
        report=score_report(graded, grade) if grade else None,
        attempts=attempt_rows(book, work),
        record=[(context.gradebook.events.get(each.event), each.adjustment) for each in entries],
    )


@router.get("/files")
def files(context: Staff, student: str, submission: int) -> Response:
    _require_own(context, student, submission)
    return download(*packing.submission(context.gradebook, submission, student))


@router.get("/figures")
def figures(context: Staff, student: str, submission: int) -> Response:
    """Draw them by running the notebook, since what was saved may be missing or pasted in."""
    _require_own(context, student, submission)
    drawn = context.queue.loaded.figures(submission)
    return JSONResponse([{"cell": each.cell, "png": each.png} for each in drawn])


@router.post("/override")
def override(context: Staff) -> Response:
    with context.gradebook.db.transaction():
        grade, question = grade_on_form(context), context.text("question")
        scheme, comment, tested = (
            grade.scheme,
            context.text("comment"),
            grade.from_tests(question or None),
        )
        submission = grade.attempt.submission
        adjustment: Adjustment
        if context.text("withdraw"):
            adjustment = Withdrawal("override" if question else "total", question)
        elif not question:
            maximum = scheme.out_of_when_marked
            adjustment = Total(submission, context.points(maximum), maximum, tested, comment)
        elif question in scheme.questions and tested is not None:
            maximum = scheme.maximum(question)
            adjustment = Override(
                submission, question, context.points(maximum), maximum, tested, comment
            )
        else:
            raise UserError(f"There is no score for `{question}` to override. Set the total.")
        _adjust(
            context, grade.attempt.sender, adjustment, f"Changed an override of {grade.student}"
        )
    return context.to_tab("submission", student=grade.student)


@router.post("/extension")
def extension(context: Staff) -> Response:
    work = _work(context, context.text("student"))
    adjustment: Adjustment = Withdrawal("extension")
    if not context.text("withdraw"):
        adjustment = Extension(None if context.text("waive") else _new_deadline(context))
    person = context.book.people[work.people[0]]
    identity = person.id if person.is_on_roster else work.identity
    _adjust(context, identity, adjustment, f"Changed the extension of {work.student}")
    return context.to_tab("submission", student=work.student)


@router.post("/attempt")
def attempt(context: Staff) -> Response:
    work = _work(context, context.text("student"))
    if not (action := AttemptAction.__members__.get(context.text("action"))):
        raise NotFound
    act_on_attempt(context.book, work, context.id("attempt"), action, context.actor)
    return context.to_tab("submission", student=work.student)


@router.post("/submission/regrade")
def regrade(context: Staff) -> Response:
    work, given = _work(context, context.text("student")), context.text("seconds")
    if not (seconds := number(given)) and given:
        raise UserError(f"{given!r} is not a time. Give a number of seconds above zero, like 60.")
    regrading.regrade(context.book, context.actor, [work], seconds)
    return context.to_tab("submission", student=work.student)


def grade_on_form(context: RequestContext) -> Grade:
    """Return the grade that a form is about. Its attempt must still be the one that counts."""
    work = _work(context, context.text("student"))
    if not (grade := context.book.grades([work.identity]).grades.get(work.student)):
        raise NotFound
    if grade.attempt.submission != context.id("submission"):
        why = "Nothing was stored. Go back, and load the page again to see the new one."
        raise HTTPError(409, f"Another attempt by {work.student} counts now", why)
    return grade


def _work(context: RequestContext, student: str) -> StudentWork:
    if not context.book.people.find(student, context.book.name):
        raise NotFound
    return context.book.find(student)


def _require_own(context: RequestContext, student: str, submission: int) -> None:
    if all(each.submission != submission for each in _work(context, student).attempts):
        raise NotFound


def _adjust(context: RequestContext, identity: int, adjustment: Adjustment, summary: str) -> None:
    if not (reason := context.text("reason")):
        raise UserError("Give a reason. It stays on record, and students do not see it.")
    context.book.adjust([(identity, adjustment)], summary, context.actor, reason)


def _new_deadline(context: RequestContext) -> datetime:
    try:
        until = datetime.fromisoformat(context.text("until"))
    except ValueError:
        raise UserError("Give the new deadline's date and time, or waive lateness.") from None
    deadline = context.book.policy.deadline
    earliest = deadline.local(deadline.due or context.time)
    is_near = 0 <= until.year - earliest.year <= _MAX_YEARS
    if not is_near or deadline.local(until) < earliest:
        raise UserError(
            f"An extension must end after {deadline.shown(earliest)}, and within "
            f"{_MAX_YEARS} years of it. Check the date."
        )
    return deadline.local(until)
