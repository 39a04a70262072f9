"""What staff do to attempts and to stale marks, the same from the command line and the app."""

from dataclasses import replace
from enum import StrEnum

from autograder.errors import UserError
from autograder.gradebook.adjustments import (
    Adjustment,
    Choice,
    Mark,
    SetAside,
    Withdrawal,
)
from autograder.gradebook.book import AssignmentBook
from autograder.gradebook.class_grades import ClassGrades
from autograder.gradebook.events import EventKind
from autograder.gradebook.grade import Grade, Staleness
from autograder.gradebook.student_work import StudentWork


class AttemptAction(StrEnum):
    CHOOSE = "Chose"
    SET_ASIDE = "Set aside"
    RESTORE = "Restored"


def undo_last_batch(book: AssignmentBook, actor: str) -> int:
    with book.gradebook.db.transaction():
        if not (batch := book.gradebook.events.latest(book.name, EventKind.BATCH)):
            raise UserError(f"`{book.name}` has no batch of submissions to take back.")
        return book.undo(batch.id, actor)


def act_on_attempt(
    book: AssignmentBook, work: StudentWork, attempt: int, action: AttemptAction, actor: str
) -> int:
    """`attempt` is the id of one of `work.attempts`. Returns the event."""
    number = next((n for n, each in enumerate(work.attempts, 1) if each.id == attempt), None)
    if not number:
        raise UserError(f"{work.student} has no such attempt. Look at their attempts again.")
    adjustments: list[Adjustment] = []
    if action is not AttemptAction.CHOOSE or attempt in work.set_aside:
        adjustments.append(SetAside(attempt, action is AttemptAction.SET_ASIDE))
    if action is AttemptAction.CHOOSE:
        adjustments.append(Choice(attempt))
    sender, summary = (
        work.attempts[number - 1].sender,
        f"{action} attempt {number} of {work.student}",
    )
    return book.adjust([(sender, each) for each in adjustments], summary, actor)


def marks_to_carry(graded: ClassGrades) -> dict[str, list[tuple[Grade, Mark]]]:
    """Return, by their question, the marks that are stale though their answers are unchanged."""
    found: dict[str, list[tuple[Grade, Mark]]] = {}
    for grade in graded.grades.values():
        for stale in grade.stale:
            mark = stale.adjustment
            is_unchanged = stale.why is not Staleness.ANSWER_CHANGED
            if isinstance(mark, Mark) and is_unchanged and mark.question not in grade.marks:
                found.setdefault(mark.question, []).append((grade, mark))
    return found


def carry_marks(book: AssignmentBook, old: str, new: str, *, scale: bool, actor: str) -> None:
    """Give `new` the marks that `old` had before it was renamed or its maximum changed.

    Without `scale`, a mark that is above the new maximum is left for staff to give again.
    """
    with book.gradebook.db.transaction():
        graded = book.grades()
        maximum = next((q.points for q in graded.scheme.manual if q.question == new), None)
        if maximum is None:
            raise UserError(f"`{new}` is not a question that is marked by hand.")
        adjustments: list[tuple[int, Adjustment]] = []
        for grade, mark in marks_to_carry(graded).get(old, []):
            points = (
                round(mark.points * maximum / mark.out_of, 4)
                if scale and mark.out_of
                else mark.points
            )
            if new in grade.waiting and points <= maximum:
                sender = grade.attempt.sender
                carried = replace(mark, question=new, points=points, out_of=maximum)
                carried = replace(carried, sheet="", sheet_revision="")
                if points != mark.points or new != old:  # its items have the old question's points
                    carried = replace(carried, items=(), start=0)
                adjustments += [(sender, Withdrawal("mark", old)), (sender, carried)]
        if not adjustments:
            raise UserError(f"No mark of `{old}` fits `{new}`. Scale them, or mark it again.")
        how = "scaled to its maximum" if scale else "with their points"
        book.adjust(adjustments, f"Carried the marks of {old} to {new}, {how}", actor)
