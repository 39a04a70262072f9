"""What to write in one column of an LMS's gradebook, and who is left out of it."""

from collections import defaultdict
from dataclasses import dataclass

from autograder.errors import UserError
from autograder.gradebook.standing import ClassResults, Standing
from autograder.lms.interface import Column, Person
from autograder.lms.matching import Matching
from autograder.lms.names import spellings, squash
from autograder.lms.sheet import cell, moment, number
from autograder.reports.words import points

_EXCUSED = {"ex", "excused", "exempt", "exempted", "n/a"}
_UNGRADED = {"", "-", "needs grading", "in progress"}


@dataclass(frozen=True)
class Change:
    person: Person
    student: str | None  # None for a zero given to somebody who sent nothing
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
    left_out: dict[str, list[Person]]  # by the reason
    out_of: float
    maximum: float


def plan(
    graded: ClassResults, matching: Matching, column: Column, *, zero_missing: bool = False
) -> Plan:
    if not (maximum := column.maximum):
        raise UserError(
            f"`{column.header}` does not say what it is out of. Give that, like --out-of 100."
        )
    out_of = graded.rubric.out_of_when_marked
    if not out_of:
        raise UserError(f"{graded.title} has no points to give.")
    if zero_missing and (doubts := [*matching.unmatched, *matching.groups]):
        raise UserError(
            f"Nobody can be given zero yet: {', '.join(doubts)} may be the work of somebody who "
            "seems to have sent nothing. Say whose it is under `matches:` in grading.yml."
        )
    changes: list[Change] = []
    left_out: dict[str, list[Person]] = defaultdict(list)
    for person, student in (matching.students | dict.fromkeys(matching.absent)).items():
        old = cell(person.row, column.index)
        standing = graded.standings[student] if student else None
        if old.casefold() in _EXCUSED:
            left_out["excused or not assigned"].append(person)
        elif person.is_locked:
            left_out["locked in the LMS"].append(person)
        elif standing and not standing.is_final:
            left_out[standing.obstacle].append(person)
        elif standing and _sent_again(person, standing):
            left_out["with newer work than was graded"].append(person)
        elif standing and standing.penalty and _goes_by(person, graded.unused_extensions):
            left_out["with an extension under another name"].append(person)
        elif standing:
            share = (standing.total or 0) / out_of
            changes.append(Change(person, student, old, _grade(share * maximum, maximum)))
        elif zero_missing and (old.casefold() in ("", "-") or number(old) == 0):
            changes.append(Change(person, None, old, "0"))
        else:
            left_out["did not submit"].append(person)
    return Plan(changes, left_out, out_of, maximum)


def _sent_again(person: Person, standing: Standing) -> bool:
    if not (time := moment(person.submitted)):
        return False
    return time.replace(tzinfo=time.tzinfo or standing.known_until.tzinfo) > standing.known_until


def _goes_by(person: Person, names: tuple[str, ...]) -> bool:
    return not {*map(squash, person.ids), *spellings(person.name)}.isdisjoint(map(squash, names))


def _grade(value: float, maximum: float) -> str:
    """Two decimals, never rounded up past the maximum: Moodle would skip it without a word."""
    rounded = round(value + 1e-9, 2)  # halves go up
    return points(rounded - 0.01 if rounded > maximum else rounded)
