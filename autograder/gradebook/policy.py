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

    @property
    def deadline(self) -> Deadline:
        return Deadline(self.due, ZoneInfo(self.timezone) if self.timezone else UTC, self.late)
