"""Every LMS that we know, and telling whose a roster is."""

from pathlib import Path

from autograder.errors import UserError
from autograder.lms import blackboard, brightspace, canvas, gradescope, moodle
from autograder.lms.interface import ID_HEADERS, NAME_HEADERS, Roster, has, people
from autograder.lms.sheet import Row, read_sheet

SYSTEMS = {each.name: each for each in (canvas.LMS, brightspace.LMS, blackboard.LMS, moodle.LMS)}
# Canvas is last, because its names are the least distinctive.
READERS = [gradescope.claims, *(each.claims for each in reversed(SYSTEMS.values()))]


def read_roster(path: Path, lms: str | None = None) -> Roster:
    """This LMS's gradebook export; or without `lms`, any LMS's, or a plain list of students."""
    if lms:
        system = SYSTEMS[lms]
        expected = f"{lms.title()} writes. Give the gradebook as {lms.title()} exported it"
        roster = system.roster(read_sheet(path, system.is_header, expected))
    else:
        expected = "names a column like `name`, `id`, `username` or `email`"
        sheet = read_sheet(path, _is_header, expected)
        known = [each for each in SYSTEMS.values() if each.is_header(sheet.header)]
        roster = known[0].roster(sheet) if known else Roster("", people(sheet))
    if not roster.people:
        raise UserError(f"{path.name} has a header and no students.")
    return roster


def _is_header(row: Row) -> bool:
    is_plain = has(row, *ID_HEADERS, *NAME_HEADERS, "last name", "surname")
    return is_plain or any(each.is_header(row) for each in SYSTEMS.values())
