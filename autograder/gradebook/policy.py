"""The part of grading.yml that changes grades without a regrade.

The gradebook keeps a copy, so that an edit of the file is an event like any other.
"""

from datetime import UTC, datetime
from typing import Literal, Self
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from autograder.course.assignment import Assignment
from autograder.course.config import LateSettings
from autograder.course.lateness import Deadline


class OldMeanings(BaseModel, frozen=True):
    """Entries of grading.yml that go on meaning what they did to a gradebook of version 2."""

    extended: dict[str, list[str]] = {}  # from a name under `extensions:` to the rows that get it
    unjoined: list[str] = []  # under `matches:`, which would make one grade of two


class Policy(BaseModel, frozen=True):
    """Stored as JSON, so a new field needs a default."""

    due: datetime | None
    timezone: str | None
    late: LateSettings
    extensions: dict[str, datetime | None]  # None waives lateness
    attempt: Literal["latest", "best"]
    matches: dict[str, list[str]]
    slip_days: int = 0  # for the whole course
    earlier: tuple[str, ...] = ()  # the assignments that use them first
    old_meanings: OldMeanings = OldMeanings()  # which `extensions` and `matches` already reflect

    @classmethod
    def of(cls, assignment: Assignment) -> Self:
        own, zone = assignment.options, assignment.settings.timezone
        settings = assignment.settings
        return cls(
            due=own.due,
            timezone=zone.key if zone else None,
            late=settings.lateness(assignment.name),
            extensions=own.extensions,
            attempt=own.attempt,
            matches=own.matches,
            slip_days=settings.slip_days,
            earlier=tuple(settings.due_before(assignment.name)) if settings.slip_days else (),
        )

    def keeping(self, old: OldMeanings) -> Self:
        """Apply those old meanings whose entries are still in the file."""
        extended = {name: rows for name, rows in old.extended.items() if name in self.extensions}
        unjoined = [label for label in old.unjoined if label in self.matches]
        by_row = {row: self.extensions[name] for name, rows in extended.items() for row in rows}
        others = {name: until for name, until in self.extensions.items() if name not in extended}
        return self.model_copy(
            update={
                "extensions": by_row | others,
                "matches": {
                    label: to for label, to in self.matches.items() if label not in unjoined
                },
                "old_meanings": OldMeanings(extended=extended, unjoined=unjoined),
            }
        )

    @property
    def deadline(self) -> Deadline:
        return Deadline(self.due, ZoneInfo(self.timezone) if self.timezone else UTC, self.late)
