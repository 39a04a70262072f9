"""Marking one written question across the class, and its rubric."""

from dataclasses import replace

from fastapi import APIRouter
from fastapi.responses import Response

from autograder.errors import UserError
from autograder.gradebook import rubric_actions, rubrics
from autograder.gradebook.adjustments import Adjustment, Mark
from autograder.gradebook.grade import Staleness
from autograder.gradebook.reader import BLANK
from autograder.gradebook.rubrics import RubricItem
from autograder.reports.saved import Saved
from autograder.reports.words import counted
from autograder.results import TestSpec
from autograder.roster.spreadsheet import number
from autograder.web import clashes
from autograder.web.answers import Answers
from autograder.web.auth import Staff
from autograder.web.clashes import Clash
from autograder.web.context import RequestContext
from autograder.web.errors import NotFound
from autograder.web.routes.submission import current_grade

_MAX_ITEM = 500  # characters

router = APIRouter(prefix="/staff/assignments/{name}")


@router.get("/mark")
def marking(context: Staff, question: str, answer: int = 0, student: str = "") -> Response:
    """Show one answer. Without one, go to a student's or to the next that is free."""
    answers = _answers(context, question)
    if answer in answers.grades:
        return _page(context, answers, answer)
    grade = answers.graded.grades.get(student)
    if grade and grade.attempt.submission in answers.grades:
        return context.to_tab("mark", question=question, answer=grade.attempt.submission)
    return _next(context, answers, after=0) or context.page(
        "marked", answers=answers, test=answers.test
    )


@router.post("/mark")
def mark(context: Staff) -> Response:
    """Save a mark, or add an item to the rubric. What cannot be saved is shown again as typed."""
    question, clash, flaw = context.text("question"), None, ""
    ticked, submission = context.ids("item"), current_grade(context).attempt.submission
    try:
        test = _answers(context, question).test
        if context.text("item_text") or context.text("item_points"):
            points, text = _item_on_form(context, test)
            ticked.append(
                rubric_actions.add_item(context.book, question, points, text, context.actor)
            )
        if not context.text("add") and not (clash := _save(context, test, ticked)):
            following = _next(context, _answers(context, question), after=submission)
            return following or context.to_tab("mark", question=question)
    except UserError as error:
        flaw = str(error)
    status = 409 if clash else 422 if flaw else 200
    answers = _answers(context, question)
    seen = {} if clash else {"seen": context.id("seen")}  # a colleague's mark is not shown
    return _page(
        context, answers, submission, status, ticked=ticked, clash=clash, flaw=flaw, **seen
    )


@router.post("/mark/names")
def hide_names(context: Staff) -> Response:
    hiding = context.state.hiding_names
    (hiding.add if context.text("hide") else hiding.discard)(context.actor)
    return context.to_tab(
        "mark", question=context.text("question"), answer=context.id("submission")
    )


@router.get("/rubric")
def rubric(context: Staff, question: str, answer: int = 0) -> Response:
    answers, items = _answers(context, question), rubric_actions.items_of(context.book, question)
    marks = [each.marks[question] for each in answers.grades.values() if question in each.marks]
    uses = {item.id: sum(item.id in each.items for each in marks) for item in items}
    return context.page("rubric", test=answers.test, items=items, uses=uses, answer=answer)


@router.post("/rubric")
def edit_rubric(context: Staff) -> Response:
    test = _answers(context, context.text("question")).test
    points, text = _item_on_form(context, test)
    if item := context.id("item"):
        is_removed, seen = bool(context.text("remove")), context.id("seen")
        new = RubricItem(item, test.question, points, text, is_removed, seen)
        rubric_actions.edit_item(context.book, new, context.actor)
    else:
        rubric_actions.add_item(context.book, test.question, points, text, context.actor)
    return context.to_tab("rubric", question=test.question, answer=context.id("answer"))


def _answers(context: RequestContext, question: str) -> Answers:
    graded = context.queue.loaded.grades()
    for test in graded.scheme.manual:
        if test.question == question:
            return Answers(graded, test)
    raise NotFound


def _next(context: RequestContext, answers: Answers, after: int) -> Response | None:
    """Go to the next answer that needs a mark and that no colleague has open."""
    waiting, question = answers.waiting_after(after), answers.test.question
    leases = context.state.leases[context.book.name, question]
    key = leases.take_first(map(answers.key, waiting), context.session, context.actor)
    free = next((each for each in waiting if answers.key(each) == key), None) if key else None
    return context.to_tab("mark", question=question, answer=free) if free else None


def _page(
    context: RequestContext, answers: Answers, submission: int, status: int = 200, **sent: object
) -> Response:
    if submission not in answers.grades:
        raise NotFound
    book, question, grade = context.book, answers.test.question, answers.grades[submission]
    leases, key = context.state.leases[book.name, question], answers.key(submission)
    is_free = leases.take_first([key], context.session, context.actor)
    changed = (s.adjustment for s in grade.stale if s.why is Staleness.ANSWER_CHANGED)
    earlier = next((m for m in changed if isinstance(m, Mark) and m.question == question), None)
    shown = [
        book.reader.parse(n, [question]) for n in (submission, earlier and earlier.submission) if n
    ]
    seen = clashes.newest_seen(book, book.find(grade.student))
    return context.page(
        "mark",
        status,
        answers=answers,
        test=answers.test,
        grade=grade,
        shown=[(each.answers[question], Saved(each.submission.saved)) for each in shown],
        items=rubric_actions.items_of(book, question),
        twins=answers.twins(submission),
        typed_points=_typed_points(
            grade.marks.get(question), book.gradebook.rubrics.items(book.name)
        ),
        is_blank=key == BLANK,
        colleague="" if is_free else leases.holder(key),
        **{"ticked": None, "clash": None, "flaw": "", "seen": seen} | sent,
    )


def _typed_points(mark: Mark | None, items: dict[int, RubricItem]) -> float | None:
    """Return what a marker would type in the Points field to give this mark again."""
    if not mark or not rubrics.ticked(mark.items, items):
        return mark.points if mark else None
    return mark.start if mark.is_start_typed else None


def _save(context: RequestContext, test: TestSpec, ticked: list[int]) -> Clash | None:
    """Store the mark, for the answer and for those of its twins that the form listed.

    It is about the attempt that was shown. If another counts by now, it carries over or is flagged.
    """
    book, reason = context.book, context.text("reason")
    with context.gradebook.db.transaction():
        grade, answers = current_grade(context), _answers(context, test.question)
        new = _mark_on_form(context, test, ticked)
        if clash := clashes.find_clash(book, book.find(grade.student), new, context.id("seen")):
            return clash
        old = grade.marks.get(test.question)
        if old and old.points != new.points and not reason:
            raise UserError("This answer has a mark already. Say why it changes.")
        if old and (old.points, old.items, old.comment) == (new.points, new.items, new.comment):
            return None
        listed = set(context.ids("twin")) if context.text("twins") else set()
        twins = answers.twins(new.submission) if listed and new.submission in answers.grades else []
        others = [answers.grades[each] for each in twins if each in listed]
        marks: list[tuple[int, Adjustment]] = [(grade.attempt.sender, new)]
        marks += [(g.attempt.sender, replace(new, submission=g.attempt.submission)) for g in others]
        also = f" and {counted(len(others), 'identical answer')}" if others else ""
        book.adjust(
            marks, f"Marked {test.question} of {grade.student}{also}", context.actor, reason
        )
    return None


def _mark_on_form(context: RequestContext, test: TestSpec, ticked: list[int]) -> Mark:
    own = {item.id: item for item in rubric_actions.items_of(context.book, test.question)}
    items = rubrics.ticked(sorted(set(ticked)), own)
    is_typed = bool(context.text("points")) or not items
    start = context.points(test.points) if is_typed else rubrics.default_start(items, test.points)
    return Mark(
        context.id("submission"),
        test.question,
        rubrics.total(start, items, test.points),
        test.points,
        context.text("comment"),
        items=tuple(each.id for each in items),
        start=start,
        is_start_typed=is_typed,
    )


def _item_on_form(context: RequestContext, test: TestSpec) -> tuple[float, str]:
    given = context.text("item_points").replace("\u2212", "-")
    size, text = number(given.lstrip("+-")), " ".join(context.text("item_text", _MAX_ITEM).split())
    if size is None or size > test.points or not text:
        limit = f"{test.points:g}"
        raise UserError(f"An item needs words, and points from -{limit} to {limit}, like -1 or 2.")
    return -size if given.startswith("-") and size else size, text
