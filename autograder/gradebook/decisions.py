"""What staff have decided. Nothing is ever changed or removed: a later decision supersedes."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from pydantic import TypeAdapter

from autograder.gradebook.database import Database, stamp

Kind = Literal["mark", "override", "extension", "publication"]
TOTAL = ""  # the question of an override that sets the whole grade
MAX_COMMENT = 10_000  # characters


@dataclass(frozen=True)
class Decision:
    kind: Kind
    student: str = ""
    digest: str = ""  # of the attempt that was in front of the marker
    question: str = ""
    points: float = 0
    comment: str = ""  # for the student
    reason: str = ""  # for staff
    marker: str = ""
    made: datetime | None = None  # set when it is stored
    tested: float | None = None  # the score that an override replaced
    until: datetime | None = None  # an extension without one waives lateness
    withdrawn: bool = False


_DECISION = TypeAdapter(Decision)
_FIELDS = [field.name for field in dataclasses.fields(Decision)]


class Decisions:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._read: dict[str, dict[int, Decision]] = defaultdict(dict)

    def add(self, assignment: str, decisions: Iterable[Decision]) -> None:
        statement = f"INSERT INTO decisions (assignment, {', '.join(_FIELDS)})"
        with self._db.transaction():
            for decision in decisions:
                row = _DECISION.dump_python(decision, mode="json") | {"made": stamp()}
                self._db.run(
                    f"{statement} VALUES (?{', ?' * len(row)})", [assignment, *row.values()]
                )

    def of(self, assignment: str) -> list[Decision]:
        """Oldest first."""
        read = self._read[assignment]
        with self._db.lock:
            query = (
                f"SELECT id, {', '.join(_FIELDS)} FROM decisions WHERE assignment = ? AND id > ?"
            )
            for number, *row in self._db.run(
                f"{query} ORDER BY id", [assignment, max(read, default=0)]
            ):
                read[number] = _DECISION.validate_python(dict(zip(_FIELDS, row, strict=True)))
            return list(read.values())

    def latest_extensions(self, assignment: str) -> dict[str, Decision]:
        """By student, withdrawn or not."""
        return {each.student: each for each in self.of(assignment) if each.kind == "extension"}

    def extensions(self, assignment: str) -> dict[str, datetime | None]:
        latest = self.latest_extensions(assignment)
        return {student: each.until for student, each in latest.items() if not each.withdrawn}

    def publication(self, assignment: str) -> Decision | None:
        """The one in force."""
        made = [each for each in self.of(assignment) if each.kind == "publication"]
        return made[-1] if made and not made[-1].withdrawn else None

    def is_published(self, assignment: str) -> bool:
        return self.publication(assignment) is not None
