"""Brightspace's files. Its zip names them `<user>-<folder> - <name> - <time> - <file>`.

The gradebook has neither number, so students are matched by name.
"""

import re
from collections.abc import Iterator

from autograder.errors import UserError
from autograder.lms.interface import Column, Lms, Roster, has
from autograder.roster.rows import read_rows
from autograder.roster.spreadsheet import Row, Sheet, maximum, moment
from autograder.submissions.archives import Entry
from autograder.submissions.source import FileAttribution, SubmissionSource

_FILE = re.compile(
    r"(?P<prefix>(?P<id>\d+)-\d+ - (?P<name>[^/]+?)"
    r" - (?P<time>(?:(?! - )[^/])*\d{4}(?:(?! - )[^/])*)(?: - |/))(?P<file>.+)"
)
_CLOCK = re.compile(r"(?<= )(\d\d?)[^\d\s]?(\d\d)(?=\s*(?:[AP]M)?$)")  # 9:14, 9_14 or 914
_COLUMN = re.compile(
    r"(?i)(?P<title>.+) Points Grade(?: <.*?(?:Max ?Points:(?P<top>[\d.,]+).*)?>)?"
)
_LAST = "End-of-Line Indicator"


def claims(entries: list[Entry]) -> Iterator[FileAttribution]:
    for entry in entries:
        if found := _FILE.fullmatch(str(entry.path)):
            time = moment(_CLOCK.sub(r"\1:\2", found["time"]))
            ids, name = (found["id"],), found["name"]
            source = SubmissionSource("brightspace", ids, name, time, address=found["prefix"])
            yield FileAttribution(
                f"{name}_{found['id']}", source, entry.named(found["file"]), entry.path
            )


def is_header(row: Row) -> bool:
    return has(row, _LAST) and len(row) > 1


def roster(sheet: Sheet) -> Roster:
    if not (keys := sheet.columns("OrgDefinedId", "Username")):
        raise UserError(f"{sheet.name} has no key. Export it again with Key Field set to Both.")
    columns = [
        Column(index, header, found["title"], maximum(found["top"] or ""))
        for index, header in enumerate(sheet.header)
        if (found := _COLUMN.fullmatch(header))
    ]
    return Roster(
        "brightspace", read_rows(sheet), sheet.header, columns, keys + sheet.columns(_LAST)
    )


def feedback(source: SubmissionSource, page: bytes, _files: object) -> tuple[str, bytes]:
    return f"{source.address}feedback.html", page


LMS = Lms("brightspace", claims, is_header, roster, feedback)
