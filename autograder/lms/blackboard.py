"""Blackboard's files. Its zip names them `<title>_<username>_attempt_<time>_<file>`."""

import contextlib
import os
import re
from collections.abc import Iterator
from datetime import datetime

from autograder.lms.interface import Column, Lms, Roster, has
from autograder.roster.rows import read_rows
from autograder.roster.spreadsheet import Row, Sheet, maximum
from autograder.submissions.archives import Entry, Unusable
from autograder.submissions.source import FileAttribution, SubmissionSource

_FILE = re.compile(
    r"(?P<head>[^/]+?_[^/]+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)"
)
_SENDER = re.compile(r"[^:\n]+: *(.*) \(([^()\n]+)\)")  # a receipt's first line
_COLUMN = re.compile(
    r"(?P<title>.+?)(?: \[[^\]:]*: *(?P<top>[^\]]*?)(?i: Score)?\])? *\|(?P<id>\d+)"
)


def claims(entries: list[Entry]) -> Iterator[FileAttribution]:
    files = [(entry, found) for entry in entries if (found := _FILE.fullmatch(str(entry.path)))]
    senders = {
        found["head"]: sender
        for entry, found in files
        if not found["file"] and (sender := _sender(entry, found["head"]))
    }
    # A title and a username can both hold underscores. One receipt tells where the title ends.
    titles = [head.removesuffix(username) for head, (_, username) in senders.items()]
    shared = os.path.commonprefix([found["head"] for _, found in files])  # noqa: RUF071
    ends = [each.end() for each in re.finditer("_", shared)]
    for entry, found in files:
        head = found["head"]
        usernames = [head.removeprefix(title) for title in titles[:1] if head.startswith(title)]
        usernames = usernames or [head[end:] for end in reversed(ends)] or [head.partition("_")[2]]
        with contextlib.suppress(ValueError):
            time = datetime.strptime(found["time"], "%Y-%m-%d-%H-%M-%S")
            name, username = senders.get(head, ("", ""))
            source = SubmissionSource(
                "blackboard", (username,) if username else tuple(usernames), name, time
            )
            sent = entry.named(found["file"]) if found["file"] else None
            yield FileAttribution(source.ids[0], source, sent, entry.path)


def _sender(receipt: Entry, head: str) -> tuple[str, str] | None:
    with contextlib.suppress(Unusable):
        found = _SENDER.match(receipt.read().decode(errors="replace"))
        if found and head.endswith(f"_{found[2]}"):
            return found[1], found[2]
    return None


def is_header(row: Row) -> bool:
    is_blackboards = has(row, "availability", "last access") and has(row, "username")
    return len(row) > 1 and (is_blackboards or any(map(_COLUMN.fullmatch, row)))


def roster(sheet: Sheet) -> Roster:
    columns = [
        # Only a column that shows its score is known to take one.
        Column(index, header, c["title"], maximum(c["top"] or ""), c["id"])
        for index, header in enumerate(sheet.header)
        if (c := _COLUMN.fullmatch(header))
    ]
    key = next(iter(sheet.columns("username")), min(2, len(sheet.header) - 1))  # in any language
    kept = [*range(key + 1), *sheet.columns("student id")]
    kept = [index for index in kept if not _COLUMN.fullmatch(sheet.header[index])]
    return Roster("blackboard", read_rows(sheet, key), sheet.header, columns, kept, quotes_all=True)


LMS = Lms("blackboard", claims, is_header, roster)
