"""Moodle's files. Its zip names them `<name>_<participant id>_assignsubmission_file/<file>`."""

import re
from collections.abc import Iterator
from datetime import datetime

from autograder.errors import UserError
from autograder.lms.interface import Column, Lms, Roster, has
from autograder.roster.rows import RosterRow, id_columns, read_id, read_rows
from autograder.roster.spreadsheet import Row, Sheet, cell, maximum, moment
from autograder.submissions.archives import Entry
from autograder.submissions.source import FileAttribution, SubmissionSource

_FILE = re.compile(
    r"(?P<name>[^_/]+)_(?:(?P<id>\d*)_)?assignsubmission_[a-z]+(?:_?/|_)(?P<file>.+)"
)
_IDENTIFIER = re.compile(r"(\D*)(\d+)")  # "Participant 4410", in the instructor's language
_COURSE_COLUMN = re.compile(r"(?:[^:]+: )?(.+) \(Real\)")
_EXTENSION = re.compile(r"Extension granted until: (.+?)(?: - |$)")
_LEADING_COLUMNS = "identifier", "full name", "status", "grade", "maximum grade"
_TICK_THE_BOX = (
    "Moodle cannot read the dates in this worksheet, so it will skip everyone who has a grade or a "
    'comment already. When you upload, tick the box that in English reads "Allow updating records '
    'that have been modified more recently in Moodle than in the spreadsheet". That also '
    "overwrites any grade given since the worksheet was downloaded."
)


def claims(entries: list[Entry]) -> Iterator[FileAttribution]:
    for entry in entries:
        if found := _FILE.fullmatch(str(entry.path)):
            ids = (found["id"],) if found["id"] else ()
            student = "_".join([found["name"], *ids])
            source = SubmissionSource("moodle", ids, found["name"], address=student if ids else "")
            yield FileAttribution(student, source, entry.named(found["file"]), entry.path)


def is_header(row: Row) -> bool:
    is_worksheet = _grade_column(row) is not None or _is_english_worksheet(row)
    return is_worksheet or any(map(_COURSE_COLUMN.fullmatch, row))


def refuse_rearranged(sheet: Sheet) -> None:
    """Raise if a sheet that cannot be read as a worksheet seems to have been one.

    As a plain list it would give no times, extensions or teams.
    """
    titles = [each.casefold() for each in sheet.header]
    has_grade = any(each.endswith(f"({title})") for title in titles if title for each in titles)
    columns = ([cell(row, n) for row in sheet.rows.values()] for n in range(len(titles)))
    if has_grade and any(cells and all(map(_IDENTIFIER.fullmatch, cells)) for cells in columns):
        raise UserError(
            f"{sheet.name} looks like Moodle's grading worksheet, with columns moved or removed. "
            "Give it as Moodle wrote it."
        )


def _is_english_worksheet(header: Row) -> bool:
    titles = "identifier", "grade", "maximum grade", "last modified (grade)"
    return all(has(header, each) for each in titles)


def _in_moodles_order(sheet: Sheet) -> Sheet:
    """Put back the columns that are known by their place, which an English header allows."""
    leading = [n for title in _LEADING_COLUMNS for n in sheet.columns(title)]
    order = leading + [n for n in range(len(sheet.header)) if n not in leading]
    rows = {number: [row[n] for n in order] for number, row in sheet.rows.items()}
    return Sheet(sheet.name, [sheet.header[n] for n in order], rows)


def _grade_column(header: Row) -> int | None:
    """In any language, a worksheet has "Grade" and further on "Last modified (grade)"."""
    return next(
        (n for n, title in enumerate(header) if title and _modified_column(header, n)), None
    )


def _modified_column(header: Row, grade: int) -> int | None:
    ending = f"({header[grade].casefold()})"
    later = range(grade + 2, len(header))
    return next((index for index in later if header[index].casefold().endswith(ending)), None)


def roster(sheet: Sheet) -> Roster:
    if _is_english_worksheet(sheet.header):
        sheet = _in_moodles_order(sheet)
    grade = _grade_column(sheet.header)
    return _course_gradebook(sheet) if grade is None else _worksheet(sheet, grade)


def _worksheet(sheet: Sheet, grade: int) -> Roster:
    first = next(index for index, title in enumerate(sheet.header) if title)
    group = sheet.column("group", "gruppe", "groupe", "grupo")
    time, changeable = map(sheet.column, ["last modified (submission)", "grade can be changed"])
    ids = [index for index in id_columns(sheet) if index != first]
    is_anonymous = has(sheet.header[first + 1 : first + 2], "status", "statut", "estado")
    found = [
        RosterRow(
            name="" if is_anonymous else cell(row, first + 1),
            ids=tuple(filter(None, (read_id(row, index) for index in ids))),
            cells=row,
            lms_id=identifier[2],
            team=cell(row, group),
            submitted=cell(row, time),
            is_locked=cell(row, changeable) == "No",
            anonymous_name=identifier[1].strip(),
        )
        for row in sheet.rows.values()
        if (identifier := _IDENTIFIER.fullmatch(cell(row, first)))
    ]
    if not found:
        refuse_rearranged(sheet)
    if has(sheet.header, "scale"):
        raise UserError(f"{sheet.name} is graded on a scale. Set its grade type to Point.")
    tops = {maximum(row.cells[grade + 1]) for row in found}
    title = sheet.header[grade]
    column = Column(grade, title, title, tops.pop() if len(tops) == 1 else None)
    modified = _modified_column(sheet.header, grade)
    assert modified
    return Roster(
        "moodle",
        found,
        sheet.header,
        [column],
        # Not the comments: the worksheet has them without their HTML, and would replace them so.
        kept=(first, first + 1, modified),
        is_one_assignments=True,
        due_dates={row: due for row in found if (due := _due(sheet, row.cells))},
        sent={row: sent for row in found if (sent := moment(row.submitted))},
        advice={row: _TICK_THE_BOX for row in found if _seems_stale(cell(row.cells, modified))},
    )


def _due(sheet: Sheet, row: Row) -> datetime | None:
    """Return the later of an override, which has a column, and an extension, told in the status."""
    extension = _EXTENSION.search(cell(row, sheet.column("status")))
    texts = cell(row, sheet.column("due date")), extension[1] if extension else ""
    return max(filter(None, map(moment, texts)), key=datetime.timestamp, default=None)


def _seems_stale(modified: str) -> bool:
    """Moodle reads back only an English date, and takes any other for older than its own grade."""
    return modified not in ("", "-") and not moment(modified)


def _course_gradebook(sheet: Sheet) -> Roster:
    columns = [
        Column(index, header, found[1], None)
        for index, header in enumerate(sheet.header)
        if (found := _COURSE_COLUMN.fullmatch(header))
    ]
    kept = sheet.columns("first name", "last name", "surname") + id_columns(sheet)
    kept += sheet.columns("last downloaded from this course")
    return Roster("moodle", read_rows(sheet), sheet.header, columns, kept)


def feedback(source: SubmissionSource, page: bytes, _files: object) -> tuple[str, bytes]:
    return f"{source.address}_assignsubmission_file_/feedback.html", page


LMS = Lms("moodle", claims, is_header, roster, feedback)
