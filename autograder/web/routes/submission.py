"""The staff's page on one student's work, and the adjustments that are made there."""

import contextlib
from dataclasses import replace
from datetime import datetime

from fastapi import APIRouter
from fastapi.responses import JSONResponse, Response

from autograder.errors import UserError
from autograder.gradebook.adjustments import (
    Adjustment,
    Excuse,
    Extension,
    Override,
    Reviewed,
    TimeSent,
    Total,
    Withdrawal,
    topic_of,
)
from autograder.gradebook.grade import Grade
from autograder.gradebook.staff_actions import AttemptAction, act_on_attempt
from autograder.gradebook.student_work import StudentWork
from autograder.grading import intake, regrading
from autograder.reports import words
from autograder.reports.attempts import attempt_rows
from autograder.reports.score import score_report
from autograder.results import PointScheme
from autograder.roster.spreadsheet import number
from autograder.submissions.source import NOTHING
from autograder.web import clashes, packing
from autograder.web.auth import Instructor, Staff
from autograder.web.clashes import Clash
from autograder.web.context import RequestContext
from autograder.web.errors import HTTPError, NotFound
from autograder.web.responses import download

_MAX_YEARS = 100

router = APIRouter(prefix="/staff/assignments/{name}")


@router.get("/submission")
def submission(context: Staff, student: str = "", submission: int = 0) -> Response:
    """The page can be reached by a submission too, from where names are hidden."""
    return _page(context, _work(context, student) if student else _sender_of(context, submission))


@router.get("/files")
def files(context: Staff, submission: int) -> Response:
    student = _sender_of(context, submission).student
    return download(*packing.submission(context.gradebook, submission, student))


@router.get("/figures")
def figures(context: Staff, submission: int) -> Response:
    """Draw them by running the notebook, since what was saved may be missing or pasted in."""
    _sender_of(context, submission)
    drawn = context.queue.loaded.figures(submission)
    return JSONResponse([{"cell": each.cell, "png": each.png} for each in drawn])


@router.post("/override")
def override(context: Staff) -> Response:
    if not (question := context.text("question")) and not context.is_instructor:
        raise HTTPError(403, "That is for instructors", "Override a question, or ask one of them.")
    with context.gradebook.db.transaction():
        work = _work(context, context.text("student"))
        if work.attempts:
            clash = _adjust(
                context, work, _override_on_form(context, _grade_on_form(context), question)
            )
        else:
            clash = _set_total_without_work(context, work)
    return _outcome(context, work, clash)


@router.post("/extension")
def extension(context: Instructor) -> Response:
    adjustment: Adjustment = Withdrawal("extension")
    if not context.text("withdraw"):
        adjustment = Extension(None if context.text("waive") else _new_deadline(context))
    work = _work(context, context.text("student"))
    return _outcome(context, work, _adjust(context, work, adjustment))


@router.post("/excuse")
def excuse(context: Instructor) -> Response:
    work = _work(context, context.text("student"))
    adjustment = Withdrawal("excuse") if context.text("withdraw") else Excuse()
    return _outcome(context, work, _adjust(context, work, adjustment))


@router.post("/time")
def time_sent(context: Instructor) -> Response:
    """Enter the time of an attempt whose download has none, as in Canvas's zip."""
    grade, time = _grade_on_form(context), _time_on_form(context, "time")
    if not time or not 0 <= context.time.year - time.year <= _MAX_YEARS or time > context.time:
        raise UserError("Give the date and time at which it was handed in, as the LMS shows it.")
    work = _work(context, grade.student)
    return _outcome(context, work, _adjust(context, work, TimeSent(grade.attempt.id, time)))


@router.post("/reviewed")
def reviewed(context: Staff) -> Response:
    grade = _grade_on_form(context)
    if not grade.is_reviewed:
        looked = Reviewed(grade.attempt.submission, grade.from_tests())
        summary = f"Cleared the flag of {grade.student}"
        context.book.adjust([(grade.attempt.sender, looked)], summary, context.actor)
    return context.to_tab("submission", student=grade.student)


@router.post("/attempt")
def attempt(context: Instructor) -> Response:
    work = _work(context, context.text("student"))
    if not (action := AttemptAction.__members__.get(context.text("action"))):
        raise NotFound
    act_on_attempt(context.book, work, context.id("attempt"), action, context.actor)
    return context.to_tab("submission", student=work.student)


@router.post("/submission/regrade")
def regrade(context: Instructor) -> Response:
    work, given = _work(context, context.text("student")), context.text("seconds")
    if not (seconds := number(given)) and given:
        raise UserError(f"{given!r} is not a time. Give a number of seconds above zero, like 60.")
    regrading.regrade(context.book, context.actor, [work], seconds)
    return context.to_tab("submission", student=work.student)


def current_grade(context: RequestContext) -> Grade:
    """Return the grade of whoever sent the submission that a form is about."""
    if not (grade := _grade_of(context, _sender_of(context, context.id("submission")))):
        raise NotFound
    return grade


def _grade_on_form(context: RequestContext) -> Grade:
    """Return the grade that a form is about. Its attempt must still be the one that counts."""
    work = _work(context, context.text("student"))
    grade = _grade_of(context, work)
    holds_total_alone = grade and grade.attempt.source.lms == NOTHING
    if not grade or not (holds_total_alone or grade.attempt.submission == context.id("submission")):
        why = "Nothing was stored. Go back, and load the page again to see the new one."
        raise HTTPError(409, f"Another attempt by {work.student} counts now", why)
    return grade


def _grade_of(context: RequestContext, work: StudentWork) -> Grade | None:
    return context.book.grades([work.identity]).grades.get(work.student)


def _page(context: RequestContext, work: StudentWork, clash: Clash | None = None) -> Response:
    book = context.book
    graded, entries = book.grades([work.identity]), clashes.entries_of(book, work)
    grade = graded.grades.get(work.student)
    return context.page(
        "submission",
        409 if clash else 200,
        work=work,
        people=[book.people[each] for each in work.people],
        report=score_report(graded, grade) if grade else None,
        attempts=attempt_rows(book, work),
        record=[(context.gradebook.events.get(each.event), each.adjustment) for each in entries],
        seen=entries[-1].id if entries else 0,
        clash=clash,
    )


def _outcome(context: RequestContext, work: StudentWork, clash: Clash | None) -> Response:
    if clash:
        return _page(context, _work(context, work.student), clash)
    return context.to_tab("submission", student=work.student)


def _work(context: RequestContext, student: str) -> StudentWork:
    if not context.book.people.find(student, context.book.name):
        raise NotFound
    return context.book.find(student)


def _sender_of(context: RequestContext, submission: int) -> StudentWork:
    senders = context.gradebook.attempts.senders_of(min(abs(submission), 1 << 62))
    for work in context.book.work(senders).students:
        if any(each.submission == submission for each in work.attempts):
            return work
    raise NotFound


def _override_on_form(context: RequestContext, grade: Grade, question: str) -> Adjustment:
    if context.text("withdraw"):
        return Withdrawal("override" if question else "total", question)
    submission, scheme, comment = grade.attempt.submission, grade.scheme, context.text("comment")
    if not question:
        return replace(
            _total_on_form(context, scheme), submission=submission, replaced=grade.overruled.total
        )
    if question not in scheme.questions or (tested := grade.from_tests(question)) is None:
        raise UserError(f"There is no score for `{question}` to override. Set the total.")
    maximum = scheme.maximum(question)
    return Override(submission, question, context.points(maximum), maximum, tested, comment)


def _total_on_form(context: RequestContext, scheme: PointScheme) -> Total:
    out_of, extra = scheme.out_of_when_marked, scheme.extra_credit
    points, comment = context.points(out_of + extra), context.text("comment")
    return Total(0, points, out_of, comment=comment, extra_credit=extra)


def _set_total_without_work(context: RequestContext, work: StudentWork) -> Clash | None:
    if not (version := context.book.version) or context.text("question"):
        raise UserError("There is no score to override, and a total needs somebody to be graded.")
    total = _total_on_form(context, version.scheme)
    if not (clash := clashes.find_clash(context.book, work, total, context.id("seen"))):
        person = context.book.people[work.people[0]]
        intake.record_total_without_work(
            context.book, person, total, context.actor, _reason(context)
        )
    return clash


def _adjust(context: RequestContext, work: StudentWork, adjustment: Adjustment) -> Clash | None:
    """Store an adjustment, unless it would supersede one that the form's sender has not seen."""
    book, reason = context.book, _reason(context)
    with context.gradebook.db.transaction():
        if clash := clashes.find_clash(book, work, adjustment, context.id("seen")):
            return clash
        # What is about the student stays with them, and what is about some work goes with that.
        person, (kind, _) = book.people[work.people[0]], topic_of(adjustment)
        if kind in ("extension", "excuse"):
            identity = person.id if person.is_on_roster else work.identity
        else:
            identity = _grade_on_form(context).attempt.sender
        summary = f"{work.student}: {words.adjustment(adjustment, work.deadline)}"
        book.adjust([(identity, adjustment)], summary.replace("`", ""), context.actor, reason)
    return None


def _reason(context: RequestContext) -> str:
    if not (reason := context.text("reason")):
        raise UserError("Give a reason. It stays on record, and students do not see it.")
    return reason


def _time_on_form(context: RequestContext, name: str) -> datetime | None:
    with contextlib.suppress(ValueError, OverflowError):
        return context.book.policy.deadline.local(datetime.fromisoformat(context.text(name)))
    return None


def _new_deadline(context: RequestContext) -> datetime:
    if not (until := _time_on_form(context, "until")):
        raise UserError("Give the new deadline's date and time, or waive lateness.")
    deadline = context.book.policy.deadline
    earliest = deadline.local(deadline.due or context.time)
    if not 0 <= until.year - earliest.year <= _MAX_YEARS or until < earliest:
        raise UserError(
            f"An extension must end after {deadline.shown(earliest)}, and within "
            f"{_MAX_YEARS} years of it. Check the date."
        )
    return until
