"""Reads students from a spreadsheet, by the headers that rosters tend to have."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from autograder.roster.names import normalize_name, words_in
from autograder.roster.spreadsheet import Row, Sheet, cell

_FULL_NAME = "name", "full name", "student", "student name", "display name", "sortable name"
_GIVEN_NAME = "first name", "given name", "given names", "forename", "forenames", "first"
_FAMILY_NAME = "last name", "family name", "surname", "last"
# An id's header is made of these words alone, so "Phone number" and "Section ID" are not ids.
_WHOSE = r"student|students|university|uni|campus|school|college|institution|institutional|sis"
_WHOSE += r"|user|login|net|orgdefined|matriculation|matric|registration|candidate|roll|primary"
_ID_HEADER = re.compile(
    rf"({_WHOSE})*(s?id|uid|idn(o|umber)|username|login|e?mail(address)?)"
    rf"|({_WHOSE})+(no|nr|num|number|code)"
)
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.\w+")
_NOBODY = "", "total", "average"


@dataclass(frozen=True, eq=False)
class RosterRow:
    """One student in a roster. Two rows are never equal, however alike."""

    name: str
    ids: tuple[str, ...]
    cells: Row
    lms_id: str = ""  # the id that this LMS's downloads carry, if its gradebook has it
    team: str = ""
    submitted: str = ""
    is_locked: bool = False
    anonymous_name: str = ""  # Moodle's word for "Participant"

    def __str__(self) -> str:
        name = self.name or self.anonymous_name
        return f"{name} ({self.first_id})" if name and self.first_id else name or self.first_id

    @property
    def first_id(self) -> str:
        return self.lms_id or next(iter(self.ids), "")


def is_roster_header(row: Row) -> bool:
    names = set(map(normalize_name, (*_FULL_NAME, "last name", "family name", "surname")))
    return any(_is_id_header(title) or normalize_name(title) in names for title in row)


def id_columns(sheet: Sheet) -> list[int]:
    """Return the columns with an id's header, and any other that holds the only emails."""
    named = [index for index, title in enumerate(sheet.header) if _is_id_header(title)]
    emails = [index for index in range(len(sheet.header)) if _holds_emails(sheet, index)]
    return sorted({*named, *emails}) if len(emails) == 1 else named


def name_columns(sheet: Sheet) -> list[int]:
    return sheet.columns(*_FULL_NAME, *_GIVEN_NAME, *_FAMILY_NAME)


def read_rows(
    sheet: Sheet, lms_id_column: int | None = None, skip: Iterable[int] = ()
) -> list[RosterRow]:
    """Return a row for each student. `skip` has the numbers of rows that are nobody."""
    ids = id_columns(sheet)
    full, given, family = (sheet.column(*each) for each in (_FULL_NAME, _GIVEN_NAME, _FAMILY_NAME))
    found = []
    for number, row in sheet.rows.items():
        name = cell(row, full) or f"{cell(row, given)} {cell(row, family)}".strip()
        own = tuple(dict.fromkeys(filter(None, (read_id(row, i) for i in (lms_id_column, *ids)))))
        if number not in skip and normalize_name("".join({name, *own})) not in _NOBODY:
            found.append(RosterRow(name, own, row, read_id(row, lms_id_column)))
    return found


def read_id(row: Row, index: int | None) -> str:
    """Return the cell without Brightspace's # in front, or the .0 that pandas adds to a number."""
    return re.sub(r"^#|(?<=\d)\.0$", "", cell(row, index))


def _is_id_header(title: str) -> bool:
    return bool(_ID_HEADER.fullmatch("".join(words_in(title.replace("#", " number")))))


def _holds_emails(sheet: Sheet, index: int) -> bool:
    cells = (cell(row, index) for row in sheet.rows.values())
    return bool(_EMAIL.fullmatch(next(filter(None, cells), "")))
