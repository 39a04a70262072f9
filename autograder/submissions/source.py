"""What an LMS's download says about an attempt, besides its files."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePosixPath

from autograder.submissions.archives import Entry

WEB = "web"  # in place of an LMS, for an upload to `serve`
NBGRADER = "nbgrader"  # likewise, for its `submitted` folder
NOTHING = "nothing"  # likewise, for the empty attempt that holds the total of one who sent none


@dataclass(frozen=True)
class SubmissionSource:
    """Stored as JSON, so a new field needs a default. A loose file has only the defaults."""

    lms: str = ""
    ids: tuple[str, ...] = ()  # several if the LMS gives several, or a name can be read two ways
    name: str = ""
    time: datetime | None = None  # without a zone, it is in the course's
    late: bool | None = None  # the LMS's own mark, if it makes one
    address: str = ""  # the name in the download, by which the LMS takes feedback back
    serial: int = 0  # higher for a later upload, where that is all that the download tells
    due: datetime | None = None  # this student's deadline in the LMS, which may be an extension


@dataclass(frozen=True)
class FileAttribution:
    """Whose one file is."""

    student: str
    source: SubmissionSource
    entry: Entry | None  # under the student's own name for it; None for a receipt
    path: PurePosixPath | None = None  # its path in the download


# Claims the files that one LMS named. An attempt takes its source from its first claim.
Reader = Callable[[list[Entry]], Iterable[FileAttribution]]
