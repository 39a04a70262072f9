"""nbgrader's `submitted/<student>/<assignment>/` folders, each with its `timestamp.txt`."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from autograder.layout import Folders
from autograder.submissions.archives import Entry, Unusable
from autograder.submissions.kinds import Kind
from autograder.submissions.source import NBGRADER, FileAttribution, SubmissionSource

_TIMESTAMP = "timestamp.txt"
_MAX_TIMESTAMP = 100  # characters


def sorted_out(
    path: Path, entries: list[Entry], folders: Folders
) -> tuple[list[FileAttribution], list[Entry]] | None:
    """Say who sent which of the files at `path`, or return None if they are not laid out so.

    Also returns the work that is in no assignment's folder.
    """
    patterns = _patterns(folders)
    own: dict[str, list[Entry]] = defaultdict(list)
    others = []
    for entry in entries:
        places = (path / entry.path).as_posix(), str(entry.path)
        if found := next(filter(None, map(re.Pattern.fullmatch, patterns, places)), None):
            own[found["student"]].append(entry.named(found["file"]))
        else:
            others.append(_from_submitted(path, entry, folders.submitted))
    loose = [each for each in others if len(each.path.parts) <= 2 and each.kind is not Kind.OTHER]
    # With nothing for this assignment, other assignments' work must not be taken for it.
    if not own and (loose or folders.submitted not in (path.name, path.parent.name)):
        return None
    students = [each for each in own if each not in folders.excluded]
    claims = [claim for each in students for claim in _claims(each, own[each], folders.timezone)]
    senders = {entry.path.parts[0] for entry in loose} - own.keys()
    return claims, [entry for entry in others if entry.path.parts[0] in senders]


def moment(text: str, timezone: str = "UTC") -> datetime | None:
    """Read a time such as "2027-03-05 23:59:00.5 America/Chicago". With no zone it is in UTC.

    A name such as PDT, which is what nbgrader writes, is looked for in `timezone` first.
    """
    from dateutil import parser, tz  # slow to import

    words = text.split()
    name = words.pop() if words and re.fullmatch(r"[A-Za-z][\w/+-]{2,}", words[-1]) else "UTC"
    try:
        time = parser.isoparse(" ".join(words).replace(" ", "T", 1).replace(" ", ""))
        if time.tzinfo:
            return time.astimezone(UTC)
        # The hour before the clocks go back comes twice.
        for local in (time.replace(tzinfo=tz.gettz(timezone), fold=fold) for fold in (0, 1)):
            if local.tzname() == name:
                return local.astimezone(UTC)
        return time.replace(tzinfo=zone).astimezone(UTC) if (zone := tz.gettz(name)) else None
    except (ValueError, OverflowError):
        return None


def _patterns(folders: Folders) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """For a file's whole path, and for its path in a copy of `submitted` under another name."""
    whole = re.escape(folders.structure.replace("{", "<").replace("}", ">"))
    whole = whole.replace("<student_id>", "(?P<student>[^/]+)")
    whole = whole.replace("<assignment_id>", f"(?i:{re.escape(folders.assignment)})")
    inside = whole.removeprefix("<nbgrader_step>/")
    step, file = re.escape(folders.submitted), "/(?P<file>.+)"
    return (
        re.compile(".*/" + whole.replace("<nbgrader_step>", step) + file),
        re.compile(inside.replace("<nbgrader_step>", step) + file),
    )


def _from_submitted(path: Path, entry: Entry, submitted: str) -> Entry:
    """Name an entry by its path from that folder, if `path` is a student's in it or a zip of it."""
    if path.parent.name == submitted:
        return entry.named(path.name / entry.path)
    return entry.below_top() if entry.path.parts[:-1][:1] == (submitted,) else entry


def _claims(student: str, entries: list[Entry], timezone: str) -> Iterator[FileAttribution]:
    stamp = next((entry for entry in entries if str(entry.path) == _TIMESTAMP), None)
    time = _time_in(stamp, timezone) if stamp else None
    source = SubmissionSource(NBGRADER, (student,), time=time, late=None if stamp else False)
    for entry in entries:
        yield FileAttribution(student, source, None if entry is stamp else entry)


def _time_in(stamp: Entry, timezone: str) -> datetime | None:
    try:
        return moment(stamp.read().decode("utf-8-sig")[:_MAX_TIMESTAMP], timezone)
    except (Unusable, UnicodeDecodeError):
        return None
