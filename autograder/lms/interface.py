"""What each LMS's module provides, and the roster that it makes of a gradebook export."""

import csv
import io
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime

from autograder.errors import UserError
from autograder.roster.names import normalize_name
from autograder.roster.rows import RosterRow
from autograder.roster.spreadsheet import Row, Sheet
from autograder.submissions.source import Reader, SubmissionSource


@dataclass(frozen=True)
class Column:
    index: int
    header: str  # as the upload must spell it
    title: str
    maximum: float | None
    id: str = ""
    refusal: str = ""  # why the LMS would take no grades in it


@dataclass(frozen=True)
class Roster:
    lms: str
    rows: list[RosterRow]
    header: Row = field(default_factory=list)
    columns: list[Column] = field(default_factory=list)
    kept: Iterable[int] = ()  # the columns that an upload needs besides the grade's
    is_one_assignments: bool = False
    quotes_all: bool = False
    name: str = "from the LMS"  # its file's
    ignored: tuple[str, ...] = ()  # of a plain list, the headers that are neither a name nor an id
    due_dates: Mapping[RosterRow, datetime] = field(default_factory=dict)  # for its assignment
    sent: Mapping[RosterRow, datetime] = field(default_factory=dict)  # when their newest work came
    advice: Mapping[RosterRow, str] = field(default_factory=dict)  # for an upload that has the row

    def column(self, wanted: list[str]) -> Column:
        """Return the one grade column that goes by one of these names."""
        if self.is_one_assignments:
            return self.columns[0]
        for spell in str, normalize_name:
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

    def upload(self, column: Column, grades: Mapping[RosterRow, str]) -> bytes:
        """Return the file to upload. It has only these grades, since a blank cell erases one."""
        kept = sorted({*self.kept, column.index})
        rows = [(self.header, column.header), *((p.cells, grade) for p, grade in grades.items())]
        dialect = "unix" if self.quotes_all else "excel"
        csv.writer(text := io.StringIO(), dialect, lineterminator="\r\n").writerows(
            [new if index == column.index else row[index] for index in kept] for row, new in rows
        )
        return text.getvalue().encode()


# From an attempt's source, its feedback page and its files, to one entry of the feedback zip.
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
    return not set(map(normalize_name, header)).isdisjoint(map(normalize_name, titles))
