"""What each LMS's module provides, and the roster that it makes of a gradebook export."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from autograder.errors import UserError
from autograder.lms.names import squash
from autograder.lms.sheet import Row, Sheet, cell
from autograder.submissions.source import Reader, SubmissionSource

ID_HEADERS = (
    *("id", "sid", "student id", "student number", "id number", "user id", "netid"),
    *("sis user id", "sis login id", "orgdefinedid", "username", "login"),
    *("email", "email address"),
)
NAME_HEADERS = "name", "full name", "student", "student name"
_NOBODY = "", "total", "average"


@dataclass(frozen=True, eq=False)
class Person:
    """One row of a roster. Two rows are two people, however alike."""

    name: str
    ids: tuple[str, ...]
    row: Row
    key: str = ""  # the id that this LMS's downloads carry, if its gradebook has it
    group: str = ""
    submitted: str = ""
    is_locked: bool = False

    def __str__(self) -> str:
        known_as = self.key or next(iter(self.ids), "")
        return f"{self.name} ({known_as})" if self.name and known_as else self.name or known_as


@dataclass(frozen=True)
class Column:
    index: int
    header: str  # as the upload must spell it
    title: str
    maximum: float | None
    id: str = ""


@dataclass(frozen=True)
class Roster:
    lms: str
    people: list[Person]
    header: Row = field(default_factory=list)
    columns: list[Column] = field(default_factory=list)
    kept: Iterable[int] = ()  # the columns that an upload needs besides the grade's
    is_one_assignments: bool = False
    quotes_all: bool = False

    def column(self, wanted: list[str]) -> Column:
        """The one that goes by one of these names."""
        if self.is_one_assignments:
            return self.columns[0]
        for spell in str, squash:
            names = set(map(spell, wanted)) - {""}
            found = [c for c in self.columns if names & {*map(spell, (c.header, c.title, c.id))}]
            if len(found) == 1:
                return found[0]
        problem = "Several grade columns are" if found else "No grade column is"
        choices = "".join(f"\n  {each.header}" for each in found or self.columns)
        raise UserError(
            f"{problem} called `{wanted[0]}`. "
            + (f"Give one of these as --column:{choices}" if choices else "Add it in the LMS.")
        )

    def upload(self, column: Column, grades: Mapping[Person, str]) -> bytes:
        """Other rows and other grades are left out: a blank cell would erase what is there."""
        kept = sorted({*self.kept, column.index})
        rows = [(self.header, column.header), *((p.row, grade) for p, grade in grades.items())]
        dialect = "unix" if self.quotes_all else "excel"
        csv.writer(text := io.StringIO(), dialect, lineterminator="\r\n").writerows(
            [new if index == column.index else row[index] for index in kept] for row, new in rows
        )
        return text.getvalue().encode()


# From an attempt's origin, its feedback page and its files, to one entry of the feedback zip.
Feedback = Callable[
    [SubmissionSource, bytes, Callable[[], dict[str, bytes]]], tuple[str, bytes] | None
]


@dataclass(frozen=True)
class Lms:
    name: str
    claims: Reader
    is_header: Callable[[Row], bool]
    roster: Callable[[Sheet], Roster]
    feedback: Feedback | None = None


def has(header: Row, *titles: str) -> bool:
    return not set(map(squash, header)).isdisjoint(map(squash, titles))


def people(sheet: Sheet, key: int | None = None, skip: Iterable[int] = ()) -> list[Person]:
    """By the headers that most rosters share. `skip` are the numbers of rows that are nobody."""
    ids = [key, *sheet.columns(*ID_HEADERS)]
    parts = sheet.column("first name", "given name"), sheet.column("last name", "surname")
    whole = sheet.column(*NAME_HEADERS)
    found = []
    for row in (row for number, row in sheet.rows.items() if number not in skip):
        name = cell(row, whole) or " ".join(cell(row, part) for part in parts).strip()
        own = tuple(filter(None, (_id(row, index) for index in ids)))
        if squash("".join({name, *own})) not in _NOBODY:
            found.append(Person(name, own, row, _id(row, key)))
    return found


def _id(row: Row, index: int | None) -> str:
    """Less Brightspace's # in front, and the .0 that pandas puts after a number."""
    return re.sub(r"^#|(?<=\d)\.0$", "", cell(row, index))
