"""What staff have decided about one student's grade. A later adjustment supersedes an earlier.

These classes are stored as JSON, so a new field needs a default.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from autograder.gradebook.database import Database, among, id_list

MAX_COMMENT = 10_000  # characters


@dataclass(frozen=True)
class Mark:
    """A person's score for a written answer."""

    submission: int  # that was in front of the marker
    question: str
    points: float
    out_of: float
    comment: str = ""  # for the student
    sheet: str = ""  # the path of the file that it came from, if any
    sheet_revision: str = ""  # of its row there
    items: tuple[int, ...] = ()  # of the rubric
    start: float = 0  # what those are added to
    is_start_typed: bool = False  # or else it follows the items' signs
    reasons: tuple[tuple[float, str], ...] = ()  # in a grade, the items as they now stand
    extra_credit: float = 0  # how far `points` may pass `out_of`
    kind: Literal["mark"] = "mark"


@dataclass(frozen=True)
class Override:
    """A score in place of the tests' for one question."""

    submission: int
    question: str
    points: float
    out_of: float
    replaced: float | None  # what the tests gave
    comment: str = ""
    extra_credit: float = 0
    kind: Literal["override"] = "override"


@dataclass(frozen=True)
class Comment:
    """A word for the student on one question, which changes no score."""

    submission: int
    question: str
    comment: str
    kind: Literal["comment"] = "comment"


@dataclass(frozen=True)
class Total:
    """The whole grade. It needs no marks, and takes no late penalty."""

    submission: int
    points: float
    out_of: float
    replaced: float | None = None
    comment: str = ""
    extra_credit: float = 0
    kind: Literal["total"] = "total"


@dataclass(frozen=True)
class Extension:
    until: datetime | None  # None waives lateness or, from an LMS, ends its earlier extensions
    lms: str = ""  # that granted it. Such a one counts only where it is the later deadline
    kind: Literal["extension"] = "extension"


@dataclass(frozen=True)
class ExtraTime:
    """The least CPU time that each cell and test gets, in this run and every later one."""

    seconds: float
    is_personal: bool  # rather than given to a whole batch
    kind: Literal["time"] = "time"


@dataclass(frozen=True)
class Choice:
    """The attempt that counts, until a new one comes."""

    attempt: int
    kind: Literal["choice"] = "choice"


@dataclass(frozen=True)
class SetAside:
    """An attempt that cannot count or, with `is_aside` false, that can again."""

    attempt: int
    is_aside: bool = True
    kind: Literal["aside"] = "aside"


@dataclass(frozen=True)
class TimeSent:
    """When an attempt was handed in, where its download does not say."""

    attempt: int
    time: datetime
    kind: Literal["sent"] = "sent"


@dataclass(frozen=True)
class Reviewed:
    """Staff have looked at a flagged result. It holds while the tests give the same points."""

    submission: int
    points: float | None
    kind: Literal["reviewed"] = "reviewed"


@dataclass(frozen=True)
class Excuse:
    """The assignment is left out of the student's course total, and of exports."""

    kind: Literal["excuse"] = "excuse"


@dataclass(frozen=True)
class Withdrawal:
    """Ends every earlier adjustment of one kind."""

    of: Literal["mark", "override", "total", "extension", "excuse"]
    question: str = ""
    kind: Literal["withdrawal"] = "withdrawal"


Score = Mark | Override | Total
Adjustment = (
    Score
    | Comment
    | Extension
    | ExtraTime
    | Choice
    | SetAside
    | TimeSent
    | Reviewed
    | Excuse
    | Withdrawal
)
_ADJUSTMENT: TypeAdapter[Adjustment] = TypeAdapter(
    Annotated[Adjustment, Field(discriminator="kind")]
)


@dataclass(frozen=True)
class Entry:
    """An adjustment as it is stored."""

    id: int
    event: int
    identity: int  # whose grade it is about; it follows this through a merge or a separation
    adjustment: Adjustment


def in_force(entries: Iterable[Entry]) -> list[Entry]:
    """Return the entries that no withdrawal has ended, newest first."""
    found, withdrawn = [], set()
    for entry in sorted(entries, key=lambda each: -each.id):
        adjustment = entry.adjustment
        if isinstance(adjustment, Withdrawal):
            withdrawn.add(topic_of(adjustment))
        elif topic_of(adjustment) not in withdrawn:
            found.append(entry)
    return found


def question_of(adjustment: Adjustment) -> str:
    if isinstance(adjustment, Mark | Override | Comment | Withdrawal):
        return adjustment.question
    return ""


def topic_of(adjustment: Adjustment) -> tuple[str, str]:
    """Return what an adjustment is about. A later one of the same topic supersedes it."""
    kind = adjustment.of if isinstance(adjustment, Withdrawal) else adjustment.kind
    return kind, question_of(adjustment)


class Adjustments:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, event: int, assignment: str, identity: int, adjustment: Adjustment) -> None:
        text = _ADJUSTMENT.dump_json(adjustment).decode()
        self._db.insert(
            "adjustments", event=event, assignment=assignment, identity=identity, adjustment=text
        )

    def about(self, assignment: str, identities: Iterable[int]) -> list[Entry]:
        """Return those that have not been undone, oldest first."""
        rows = self._db.run(
            f"""SELECT a.id, event, identity, adjustment
            FROM adjustments AS a JOIN events ON events.id = event AND NOT is_undone
            WHERE a.assignment = ?1 AND {among("identity", 2)} ORDER BY a.id""",
            [assignment, id_list(identities)],
        )
        return [
            Entry(number, event, identity, _ADJUSTMENT.validate_json(text))
            for number, event, identity, text in rows
        ]

    def excused(self, assignment: str) -> set[int]:
        """Return the identities that have an excuse in force."""
        query = """SELECT DISTINCT identity FROM adjustments
            WHERE assignment = ? AND json_extract(adjustment, '$.kind') = 'excuse'"""
        ever = [identity for (identity,) in self._db.run(query, [assignment])]
        own = {identity: in_force(self.about(assignment, [identity])) for identity in ever}
        return {n for n, entries in own.items() if any(e.adjustment == Excuse() for e in entries)}
