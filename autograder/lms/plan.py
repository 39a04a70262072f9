"""What to write in one column of an LMS's gradebook, and who is left out of it."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from autograder.errors import UserError
from autograder.gradebook.class_grades import ClassGrades
from autograder.gradebook.grade import Grade, GradeState
from autograder.lms.interface import Column
from autograder.lms.roster_grades import RosterGrades
from autograder.reports.words import points
from autograder.roster.rows import RosterRow
from autograder.roster.spreadsheet import cell, moment, number

EXCUSED = "excused or not assigned"  # a reason to be left out
_EXCUSED_CELLS = {"ex", "excused", "exempt", "exempted", "n/a"}
_UNGRADED = {"", "-", "needs grading", "in progress"}


@dataclass(frozen=True)
class Change:
    row: RosterRow
    grade: Grade | None  # None for a zero given to somebody who sent nothing
    old: str
    new: str

    @property
    def kind(self) -> str:
        if self.old.casefold() in _UNGRADED:
            return "new"
        old = number(self.old)
        return "unchanged" if old is not None and round(old, 2) == float(self.new) else "changed"


@dataclass(frozen=True)
class Plan:
    changes: list[Change]
    left_out: dict[str, list[RosterRow]]  # by the reason
    out_of: float
    maximum: float

    def without(self, rows: list[RosterRow], reason: str) -> "Plan":
        dropped = set(rows)
        changes = [change for change in self.changes if change.row not in dropped]
        return replace(self, changes=changes, left_out=self.left_out | {reason: rows})


def plan(matched: RosterGrades, column: Column, *, zero_missing: bool = False) -> Plan:
    if not (maximum := column.maximum):
        raise UserError(
            f"`{column.header}` does not say what it is out of. Give that, like --out-of 100."
        )
    out_of = matched.graded.scheme.out_of_when_marked
    if not out_of:
        raise UserError(f"{matched.graded.title} has no points to give.")
    if zero_missing and (doubts := [*matched.unmatched, *matched.possible_teams]):
        raise UserError(
            f"Nobody can be given zero yet: {', '.join(doubts)} may be the work of somebody who "
            "seems to have sent nothing. Say whose it is under `matches:` in grading.yml."
        )
    changes: list[Change] = []
    left_out: dict[str, list[RosterRow]] = defaultdict(list)
    for row, grade in (matched.grades | dict.fromkeys(matched.absent)).items():
        old = cell(row.cells, column.index)
        if reason := matched.withheld.get(row) or _why_left_out(row, old, grade, matched.graded):
            left_out[reason].append(row)
        elif grade:
            share = (grade.total or 0) / grade.scheme.out_of_when_marked
            changes.append(Change(row, grade, old, _grade(share * maximum, maximum)))
        elif zero_missing and _still_has_time(row, matched):
            left_out["with a deadline in the LMS that has not passed"].append(row)
        elif zero_missing and (old.casefold() in ("", "-") or number(old) == 0):
            changes.append(Change(row, None, old, "0"))
        else:
            left_out[GradeState.DID_NOT_SUBMIT].append(row)
    return Plan(changes, left_out, out_of, maximum)


def _why_left_out(row: RosterRow, old: str, grade: Grade | None, graded: ClassGrades) -> str:
    if old.casefold() in _EXCUSED_CELLS:
        return EXCUSED
    if row.is_locked:
        return "locked in the LMS"
    if not grade:
        return ""
    if not grade.export_blocker and _has_sent_again(row, grade):
        return "with newer work than was graded"
    return why_not_final(grade, graded)


def why_not_final(grade: Grade, graded: ClassGrades) -> str:
    """Return why no LMS should have this grade yet, or "" if one may."""
    if grade.export_blocker:
        return grade.export_blocker
    if grade.penalty and not graded.maybe_extended.isdisjoint(grade.people):
        return "with an extension that could be theirs or a namesake's"
    return ""


def _still_has_time(row: RosterRow, matched: RosterGrades) -> bool:
    due = matched.roster.due_dates.get(row)
    return due is not None and matched.graded.policy.deadline.local(due) > datetime.now(UTC)


def _has_sent_again(row: RosterRow, grade: Grade) -> bool:
    if not (time := moment(row.submitted)):
        return False
    return time.replace(tzinfo=time.tzinfo or grade.known_until.tzinfo) > grade.known_until


def _grade(value: float, maximum: float) -> str:
    """Round to two decimals, but never past the maximum, which Moodle would skip in silence."""
    rounded = round(value + 1e-9, 2)  # halves go up
    return points(rounded - 0.01 if rounded > maximum else rounded)
