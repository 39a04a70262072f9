"""Every LMS that we know, and telling whose a roster is."""

from dataclasses import replace
from pathlib import Path

from autograder.errors import UserError
from autograder.lms import blackboard, brightspace, canvas, gradescope, moodle
from autograder.lms.interface import Roster
from autograder.roster.rows import id_columns, is_roster_header, name_columns, read_rows
from autograder.roster.spreadsheet import Row, Sheet, read_sheet

SYSTEMS = {each.name: each for each in (canvas.LMS, brightspace.LMS, blackboard.LMS, moodle.LMS)}
# Canvas is last, because its names are the least distinctive.
READERS = [gradescope.claims, *(each.claims for each in reversed(SYSTEMS.values()))]


def read_roster(path: Path, lms: str | None = None) -> Roster:
    """Read this LMS's gradebook export. Without `lms`, read any LMS's, or a plain list."""
    if lms:
        system = SYSTEMS[lms]
        expected = f"{lms.title()} writes. Give the gradebook as {lms.title()} exported it"
        roster = system.roster(read_sheet(path, system.is_header, expected))
    else:
        expected = "names a column like `name`, `id`, `username` or `email`"
        sheet = read_sheet(path, _is_header, expected)
        known = [each for each in SYSTEMS.values() if each.is_header(sheet.header)]
        roster = known[0].roster(sheet) if known else _plain(sheet)
    if not roster.rows:
        raise UserError(f"{path.name} has a header and no students.")
    return replace(roster, name=path.name)


def _plain(sheet: Sheet) -> Roster:
    moodle.refuse_rearranged(sheet)
    read = {*name_columns(sheet), *id_columns(sheet)}
    ignored = (title for index, title in enumerate(sheet.header) if title and index not in read)
    return Roster("", read_rows(sheet), ignored=tuple(ignored))


def _is_header(row: Row) -> bool:
    return is_roster_header(row) or any(each.is_header(row) for each in SYSTEMS.values())
