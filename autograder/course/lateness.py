"""What lateness costs."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta, tzinfo

from autograder.course.config import LateSettings


@dataclass(frozen=True)
class Lateness:
    days: int = 0
    percent: float = 0  # of the maximum
    unknown: bool = False  # there may be a penalty, and there is no time to work it out from
    slip_days: int = 0  # of the days, those that cost nothing


@dataclass(frozen=True)
class Deadline:
    """The class's deadline, or one student's."""

    due: datetime | None
    zone: tzinfo
    late: LateSettings
    slip_days: int = 0  # that the student has left

    @property
    def percent_per_day(self) -> float:
        lms_deducts = self.late.canvas_deducts or self.late.moodle_deducts
        return 0 if lms_deducts else self.late.percent_per_day or 0

    @property
    def has_penalty(self) -> bool:
        return bool(self.due and self.percent_per_day)

    def local(self, time: datetime) -> datetime:
        """Put a time on the course's clock, so that a day ends at the same hour all year."""
        return time.astimezone(self.zone) if time.tzinfo else time.replace(tzinfo=self.zone)

    def shown(self, time: datetime) -> str:
        return f"{self.local(time):%Y-%m-%d %H:%M}"

    def extended(self, times: Iterable[datetime | None]) -> "Deadline":
        """Return it moved to the latest of these times, to the minute. It never moves earlier."""
        minutes = [self.local(each).replace(second=0, microsecond=0) for each in times if each]
        if self.due and minutes and max(minutes) > self.local(self.due):
            return replace(self, due=max(minutes))
        return self

    def lateness(self, time: datetime | None, *, may_be_late: bool = False) -> Lateness:
        """`may_be_late` says whether work that has no time could be late."""
        if not self.due:
            return Lateness()
        if not time:
            return Lateness(unknown=may_be_late and self.has_penalty)
        if not self.is_past(time):
            return Lateness()
        days = math.ceil(self._delay(time, self.due) / timedelta(days=1))
        slip_days = min(days, self.slip_days) if self.has_penalty else 0
        cap = 100 if self.late.max_percent is None else self.late.max_percent
        percent = min((days - slip_days) * self.percent_per_day, cap)
        return Lateness(days, percent, slip_days=slip_days)

    def is_past(self, time: datetime, due: datetime | None = None) -> bool:
        """Whether a time is after the minute of the deadline, or of `due`, and the grace period."""
        grace, due = timedelta(minutes=self.late.grace_minutes or 0), due or self.due
        return due is not None and self._delay(time, due) > grace

    def _delay(self, time: datetime, due: datetime) -> timedelta:
        return self.local(time).replace(second=0, microsecond=0) - self.local(due)
