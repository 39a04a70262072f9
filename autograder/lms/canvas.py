"""Canvas's files. Its zip names them `<name>[_LATE]_<user id>_<attachment id>_<file>`."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from itertools import takewhile
from pathlib import PurePosixPath

from autograder.errors import UserError
from autograder.lms.interface import Column, Lms, Roster, has
from autograder.roster.names import normalize_name
from autograder.roster.rows import read_rows
from autograder.roster.spreadsheet import Row, Sheet, cell, maximum
from autograder.submissions.archives import Entry, Unusable
from autograder.submissions.source import FileAttribution, SubmissionSource

ATTEMPT_FOLDER = "submitted_%Y%m%dT%H%M%SZ"  # `canvas fetch` adds it, as the zip has no times
DUE_DATES = "due_dates.csv"  # and this, with each user's own deadline
TEST_STUDENT = "Student, Test"  # whom Student View enrols
_FILE = re.compile(
    r"(?P<name>[^\s.,-]+?)(?P<late>_LATE|_late)?_(?P<id>[1-9]\d*)"
    r"_(?:[1-9]\d*_(?P<file>.+)|(?P<typed>(?:text|link)\.html))"
)
_ANONYMOUS = re.compile(r"(?P<late>LATE_)?(?P<name>anon_[A-Za-z0-9]{5})_\d+_(?P<file>.+)")
_NUMBER = re.compile(r"(?<=_)\d+(?=_)")
_CLASH = re.compile(r"-(?:\d|[0-9a-f-]{36})(?=\.)")  # added to a name that Canvas has seen before
_COLUMN = re.compile(r"(.+) \((\d+)\)", re.DOTALL)
_TOTAL = re.compile(r"(Current|Final|Override) (Score|Points|Grade)")
_SCORES_HIDDEN = re.compile(r"Manual Posting\s*\S")  # the note after it is translated
_STILL_ANONYMOUS = (
    "`{}` is graded anonymously in Canvas, which imports no grades for it while the names are "
    "hidden. Post its grades in Canvas, and then download the submissions and the gradebook again."
)


def claims(entries: list[Entry]) -> list[FileAttribution]:
    # An annotated notebook can only go back under a notebook's name, so those come first.
    ordered = sorted(entries, key=lambda entry: entry.suffix != ".ipynb")
    found = [claim for entry in ordered if (claim := _claim(entry))]
    if not found or not _is_plausible(found):
        return []
    due = _due_dates(entries)
    found = [replace(c, source=replace(c.source, due=due.get(_user(c)))) for c in found]
    return [*found, *_unclashed(found)]


def due_dates_file(due_dates: Mapping[str, datetime]) -> bytes:
    lines = (f"{user},{due.isoformat()}\n" for user, due in due_dates.items())
    return "".join(["user_id,due\n", *lines]).encode()


def _due_dates(entries: list[Entry]) -> dict[str, datetime]:
    """Read what `due_dates_file` wrote, if it is there."""
    if not (entry := next((each for each in entries if str(each.path) == DUE_DATES), None)):
        return {}
    try:
        rows = [line.split(",") for line in entry.read().decode().split()[1:]]
        return {user: datetime.fromisoformat(due) for user, due in rows}
    except (Unusable, ValueError):
        raise UserError(f"{DUE_DATES} is damaged. Run `autograder canvas fetch` again.") from None


def _user(claim: FileAttribution) -> str:
    return claim.student.rpartition("_")[2]


def _is_plausible(found: list[FileAttribution]) -> bool:
    """A class's own names can fit too, like hw_1_2027_ann.ipynb or hw_1_880123_ann.ipynb."""
    numbered = {(c.student, c.source.time, *_NUMBER.findall(c.source.address)) for c in found}
    notebooks = [(c.student, c.source.time) for c in found if c.source.address.endswith(".ipynb")]
    is_all_one_students = len(notebooks) > 2 and len(set(notebooks)) == 1
    return len(numbered) == len(found) and not is_all_one_students


def _claim(entry: Entry) -> FileAttribution | None:
    *folders, filename = entry.path.parts
    try:
        time = datetime.strptime("/".join(folders), ATTEMPT_FOLDER) if folders else None
    except ValueError:
        return None
    if (found := _FILE.fullmatch(filename)) and found["name"] == found["name"].lower():
        # In team_4_4821_990017_hw.ipynb the user is 4 or 4821. A roster will say which.
        numbers = re.match(r"(\d+_)+", filename[found.start("id") :])
        assert numbers
        ids = tuple(numbers[0].split("_")[: -1 if found["typed"] else -2])
        student = f"{found['name']}_{found['id']}"
        serial = 0 if found["typed"] else int(filename[found.end("id") :].split("_")[1])
    elif found := _ANONYMOUS.fullmatch(filename):
        ids, student, serial = (), found["name"], 0
    else:
        return None
    time = time and time.replace(tzinfo=UTC)
    source = SubmissionSource(
        "canvas", ids, found["name"], time, bool(found["late"]), filename, serial
    )
    return FileAttribution(
        student, source, entry.named(found["file"] or found["typed"]), entry.path
    )


def _unclashed(found: list[FileAttribution]) -> Iterator[FileAttribution]:
    """helper-1.py also as helper.py, which is what the notebook imports."""
    taken = {(c.student, c.source.time, str(c.entry.path)) for c in found if c.entry}
    for claim in found:
        if (entry := claim.entry) and entry.suffix not in (".ipynb", ".zip"):
            name = _CLASH.sub("", str(entry.path), count=1)
            if (key := (claim.student, claim.source.time, name)) not in taken:
                taken.add(key)
                yield FileAttribution(claim.student, claim.source, entry.named(name), claim.path)


def is_header(row: Row) -> bool:
    start = [normalize_name(each) for each in row if each][:3]
    is_named = start[:2] == ["student", "id"] or start == ["lastname", "firstname", "id"]
    return is_named and has(row, "section")


def roster(sheet: Sheet) -> Roster:
    key, section = sheet.columns("id")[0], sheet.columns("section")[0]
    first = next(index for index, title in enumerate(sheet.header) if title)
    nobody = [number for number, row in sheet.rows.items() if not cell(row, key)]
    # "Points Possible", in the instructor's language, is the last row above the students.
    above = list(takewhile(lambda row: not cell(row, key), sheet.rows.values()))
    columns = []
    for index, header in enumerate(sheet.header):
        if index > section and (found := _COLUMN.fullmatch(header)):
            # The importer drops any column that sounds like a total, but goes by the id.
            spelt = _TOTAL.sub(r"\1-\2", header)
            top = maximum(above[-1][index]) if above else None
            is_anonymous = any(_SCORES_HIDDEN.search(row[index]) for row in above)
            refusal = _STILL_ANONYMOUS.format(found[1]) if is_anonymous else ""
            columns.append(Column(index, spelt, found[1], top, found[2], refusal))
    real = [each for each in read_rows(sheet, key, nobody) if each.name != TEST_STUDENT]
    return Roster("canvas", real, sheet.header, columns, range(first, section + 1))


def feedback(
    source: SubmissionSource, page: bytes, files: Callable[[], dict[str, bytes]]
) -> tuple[str, bytes] | None:
    """The student's notebook with the feedback on top: Canvas shows it under that file's name."""
    sent = (content for name, content in files().items() if source.address.endswith(f"_{name}"))
    html = page.decode().partition("<main>")[2].rpartition("</main>")[0]
    output = {"output_type": "display_data", "data": {"text/html": html}, "metadata": {}}
    top = {"cell_type": "code", "source": "# Feedback", "outputs": [output], "metadata": {}}
    try:
        notebook = json.loads(next(sent, b""))
        named = {"id": "autograder-feedback"} if notebook.get("nbformat_minor", 0) >= 5 else {}
        notebook["cells"].insert(0, top | named | {"execution_count": None})
    except (ValueError, RecursionError, LookupError, AttributeError, TypeError):
        return None  # a script, a zip or a broken notebook
    # With a last part of our own, because Canvas ignores a name whose last part begins "link".
    return f"{PurePosixPath(source.address).stem}_feedback.ipynb", json.dumps(notebook).encode()


LMS = Lms("canvas", claims, is_header, roster, feedback)
