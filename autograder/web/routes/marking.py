"""Marking one written question across the class."""

from fastapi import APIRouter
from fastapi.responses import Response

from autograder.errors import UserError
from autograder.gradebook.adjustments import Mark
from autograder.gradebook.class_grades import ClassGrades
from autograder.reports.saved import Saved
from autograder.results import PointScheme, TestSpec
from autograder.web.auth import Staff
from autograder.web.context import RequestContext
from autograder.web.errors import NotFound
from autograder.web.routes.submission import grade_on_form

_MAX_REUSABLE = 30

router = APIRouter(prefix="/staff/assignments/{name}")


@router.get("/mark")
def marking(context: Staff, question: str, student: str = "") -> Response:
    graded = context.queue.loaded.grades()
    test = _manual(graded.scheme, question)
    scored = {s: each for s, each in graded.grades.items() if each.from_tests() is not None}
    waiting = [s for s, each in scored.items() if question in each.waiting]
    # Without a student's name the page is the summary, once nobody is waiting.
    grade = scored.get(student if student in scored else next(iter(waiting), ""))
    work = graded.reader.parse(grade.attempt.submission, [question]) if grade else None
    return context.page(
        "mark",
        test=test,
        students=list(scored),
        waiting=waiting,
        grade=grade,
        work=work,
        saved=work and Saved(work.submission.saved),
        reusable=_reusable(context, graded, question),
    )


@router.post("/mark")
def mark(context: Staff) -> Response:
    with context.gradebook.db.transaction():
        grade, reason = grade_on_form(context), context.text("reason")
        test = _manual(grade.scheme, context.text("question"))
        points, comment = context.points(test.points), context.text("comment")
        old = grade.marks.get(test.question)
        if old and old.points != points and not reason:
            raise UserError("This answer has a mark already. Say why it changes.")
        if not old or (old.points, old.comment) != (points, comment):
            new = Mark(grade.attempt.submission, test.question, points, test.points, comment)
            summary = f"Marked {test.question} of {grade.student}"
            context.book.adjust([(grade.attempt.sender, new)], summary, context.actor, reason)
    later = (
        student
        for student, each in context.queue.loaded.grades().grades.items()
        if student > grade.student and test.question in each.waiting and each.total is not None
    )
    return context.to_tab("mark", question=test.question, student=next(later, ""))


def _manual(scheme: PointScheme, question: str) -> TestSpec:
    for test in scheme.manual:
        if test.question == question:
            return test
    raise NotFound


def _reusable(
    context: RequestContext, graded: ClassGrades, question: str
) -> list[tuple[float, str]]:
    """Return the comments that are in use, in order of first use so that each keeps its key."""
    marks = (each.marks.get(question) for each in graded.grades.values())
    in_use = {(each.points, each.comment) for each in marks if each and each.comment}
    senders = [sender for each in graded.grades.values() for sender in each.senders]
    given = (
        each.adjustment
        for each in context.gradebook.adjustments.about(graded.assignment.name, senders)
    )
    ever = dict.fromkeys((each.points, each.comment) for each in given if isinstance(each, Mark))
    return [each for each in ever if each in in_use][:_MAX_REUSABLE]
