"""What lateness costs. It is worked out whenever a grade is shown, and never stored."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo

from autograder.course.config import LateSettings, Settings


@dataclass(frozen=True)
class Lateness:
    days: int = 0
    percent: float = 0  # of the maximum
    unknown: bool = False  # there may be a penalty, and there is no time to work it out from


@dataclass(frozen=True)
class Deadline:
    due: datetime | None
    zone: tzinfo
    late: LateSettings
    extensions: dict[str, datetime | None]  # None waives lateness

    @classmethod
    def of(cls, settings: Settings, assignment: str, *, penalise: bool = True) -> "Deadline":
        own = settings.assignments[assignment]
        late = settings.lateness(assignment)
        if late.canvas_deducts or not penalise:
            late = LateSettings(percent_per_day=0).over(late)
        return cls(own.due, settings.timezone or UTC, late, own.extensions)

    @property
    def has_penalty(self) -> bool:
        return bool(self.due and self.late.percent_per_day)

    def local(self, time: datetime) -> datetime:
        """On the course's clock, so that a day ends at the same hour after the clocks change."""
        return time.astimezone(self.zone) if time.tzinfo else time.replace(tzinfo=self.zone)

    def shown(self, time: datetime) -> str:
        return f"{self.local(time):%Y-%m-%d %H:%M}"

    def due_for(self, names: Iterable[str]) -> datetime | None:
        """`names` are what the student goes by."""
        due = next((self.extensions[name] for name in names if name in self.extensions), self.due)
        return due and self.local(due)

    def lateness(self, names: Iterable[str], time: datetime | None, *, suspect: bool) -> Lateness:
        """`suspect` is whether no time can mean late."""
        if not (due := self.due_for(names)):
            return Lateness()
        if not time:
            return Lateness(unknown=suspect and self.has_penalty)
        delay = self.local(time).replace(second=0, microsecond=0) - due
        if delay <= timedelta(minutes=self.late.grace_minutes or 0):
            return Lateness()
        days = math.ceil(delay / timedelta(days=1))
        cap = 100 if self.late.max_percent is None else self.late.max_percent
        return Lateness(days, min(days * (self.late.percent_per_day or 0), cap))
