"""The staff's pages on one student's work, and the decisions that are made there."""

from dataclasses import replace
from datetime import datetime

from fastapi import APIRouter
from fastapi.responses import JSONResponse, Response

from autograder.errors import UserError
from autograder.gradebook.decisions import TOTAL, Decision
from autograder.gradebook.standing import ClassResults, Standing
from autograder.reports.saved import Saved
from autograder.reports.score import score_report
from autograder.results import TestSpec
from autograder.web import packing
from autograder.web.limits import Refusal
from autograder.web.visit import NOT_FOUND, Staff, Visit, download, redirect, url

MARKER = "staff"  # who all hold the one token
_MAX_REUSABLE = 30
_MAX_YEARS = 100

router = APIRouter(prefix="/staff/assignments/{name}")


@router.get("/submission")
def submission(visit: Staff, student: str) -> Response:
    gradebook, desk = visit.office.gradebook, visit.desk
    graded = desk.grades(only=student)
    attempts = gradebook.attempts(desk.name, student)
    if not attempts and all(each.student != student for each in gradebook.accounts.all()):
        raise Refusal(404, *NOT_FOUND)
    return visit.page(
        "submission",
        student=student,
        report=score_report(graded, student) if graded and attempts else None,
        attempts=sorted(attempts, key=lambda each: each.first_seen),
        history=[each for each in gradebook.decisions.of(desk.name) if each.student == student],
    )


@router.get("/files")
def files(visit: Staff, student: str, digest: str) -> Response:
    return download(*packing.attempt(visit.office.gradebook, (visit.desk.name, student, digest)))


@router.get("/figures")
def figures(visit: Staff, student: str, digest: str) -> Response:
    """Drawn by running the notebook, since what was saved in it may be missing or pasted in."""
    drawn = visit.desk.bench.draw((visit.desk.name, student, digest)).figures
    return JSONResponse([{"cell": each.cell, "png": each.png} for each in drawn])


@router.get("/mark")
def marking(visit: Staff, question: str, student: str = "") -> Response:
    graded = visit.desk.grades()
    test = _manual(graded, question)
    assert graded
    scored = {s: each for s, each in graded.standings.items() if each.result.score() is not None}
    waiting = [s for s, each in scored.items() if question in each.waiting]
    # Without a student's name the page is the summary, once nobody is waiting.
    student = student if student in scored else next(iter(waiting), "")
    work = graded.work(student) if student else None
    return visit.page(
        "mark",
        test=test,
        students=list(scored),
        waiting=waiting,
        student=student,
        standing=scored.get(student),
        work=work,
        saved=work and Saved(work.submission.saved),
        reusable=_reusable(visit, graded, question),
    )


@router.post("/mark")
def mark(visit: Staff) -> Response:
    graded, standing = _seen(visit)
    test = _manual(graded, visit.text("question"))
    decision = _decision(visit, Decision("mark", points=visit.points(test.points)))
    old = standing.marks.get(test.question)
    if old and old.points != decision.points and not decision.reason:
        raise UserError("This answer has a mark already. Say why it changes.")
    if standing.is_changed_by(decision):
        visit.office.gradebook.decisions.add(visit.desk.name, [decision])
    graded = visit.desk.grades() or graded
    later = (
        student
        for student, each in graded.standings.items()
        if student > decision.student and test.question in each.waiting and each.total is not None
    )
    address = "staff", "assignments", visit.desk.name, "mark"
    return redirect(url(*address, question=test.question, student=next(later, "")))


@router.post("/override")
def override(visit: Staff) -> Response:
    _, standing = _seen(visit)
    rubric, question = standing.rubric, visit.text("question")
    tested = standing.result.score(question or None)
    decision = _decision(visit, Decision("override", tested=tested))
    if not decision.withdrawn:
        if question != TOTAL and (question not in rubric.questions or tested is None):
            raise UserError(f"There is no score for `{question}` to override. Set the total.")
        maximum = rubric.out_of_when_marked if question == TOTAL else rubric.maximum(question)
        decision = replace(decision, points=visit.points(maximum))
    return _decide(visit, decision)


@router.post("/extension")
def extension(visit: Staff) -> Response:
    decision = _decision(visit, Decision("extension"))
    if not decision.withdrawn and not visit.text("waive"):
        try:
            until = datetime.fromisoformat(visit.text("until"))
        except ValueError:
            raise UserError("Give the new deadline's date and time, or waive lateness.") from None
        deadline = visit.desk.deadline
        earliest = deadline.local(deadline.due or visit.time)
        is_near = 0 <= until.year - earliest.year <= _MAX_YEARS
        if not is_near or deadline.local(until) < earliest:
            raise UserError(
                f"An extension must end after {deadline.shown(earliest)}, and within "
                f"{_MAX_YEARS} years of it. Check the date."
            )
        decision = replace(decision, until=deadline.local(until))
    return _decide(visit, decision)


def _decision(visit: Visit, start: Decision) -> Decision:
    return replace(
        start,
        student=visit.text("student"),
        digest=visit.text("digest"),
        question=visit.text("question"),
        comment=visit.text("comment"),
        reason=visit.text("reason"),
        marker=MARKER,
        withdrawn=start.kind != "mark" and bool(visit.text("withdraw")),
    )


def _decide(visit: Visit, decision: Decision) -> Response:
    if not decision.reason:
        raise UserError("Give a reason. It stays on record, and students do not see it.")
    visit.office.gradebook.decisions.add(visit.desk.name, [decision])
    address = "staff", "assignments", visit.desk.name, "submission"
    return redirect(url(*address, student=decision.student))


def _seen(visit: Visit) -> tuple[ClassResults, Standing]:
    """The attempt that the form was about, which must still be the one that counts."""
    graded = visit.desk.grades(only=(student := visit.text("student")))
    if not graded or student not in graded.standings:
        raise Refusal(404, *NOT_FOUND)
    if (standing := graded.standings[student]).key[2] != visit.text("digest"):
        why = "Nothing was stored. Go back, and load the page again to see the new one."
        raise Refusal(409, f"Another attempt by {student} counts now", why)
    return graded, standing


def _manual(graded: ClassResults | None, question: str) -> TestSpec:
    for test in graded.rubric.manual if graded else ():
        if test.question == question:
            return test
    raise Refusal(404, *NOT_FOUND)


def _reusable(visit: Visit, graded: ClassResults, question: str) -> list[tuple[float, str]]:
    """Those still on somebody's answer, in order of first use so that each keeps its key."""
    marks = (each.marks.get(question) for each in graded.standings.values())
    in_use = {(each.points, each.comment) for each in marks if each and each.comment}
    given = visit.office.gradebook.decisions.of(visit.desk.name)
    ever = dict.fromkeys((each.points, each.comment) for each in given if each.question == question)
    return [each for each in ever if each in in_use][:_MAX_REUSABLE]
