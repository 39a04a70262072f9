"""An assignment's limits: the instructor's, or else generous ones that grow with the solution."""

import functools
import math
from dataclasses import dataclass, field, replace

import psutil

from autograder.course.config import LimitSettings
from autograder.sandbox.isolation.monitor import Quota
from autograder.sandbox.limits import DISK_MB, MEGABYTE, MIN_MEMORY_MB, Limits

MIN_SECONDS, TIME_FACTOR = 15, 10
MEMORY_FACTOR = 4


@dataclass(frozen=True)
class Budget:
    chosen: LimitSettings
    notebook_seconds: float = 0  # what the solution needed, as are the next two
    peak_memory: int = 0
    test_seconds: dict[str, float] = field(default_factory=dict)
    min_seconds: float = 0
    spare_seconds: float = math.inf  # no time limit is more than this over twice the solution's

    @classmethod
    @functools.cache
    def ample(cls) -> "Budget":
        """The limits under which the solution itself is run."""
        memory = psutil.virtual_memory().total // MEGABYTE
        return cls(LimitSettings(seconds=1800, memory_mb=memory, disk_mb=16 * DISK_MB))

    def with_time(self, seconds: float | None, min_seconds: float) -> "Budget":
        """The limits for one request, which may ask for another time limit or a least one."""
        chosen = LimitSettings(seconds=seconds).over(self.chosen)
        return replace(self, chosen=chosen, min_seconds=min_seconds)

    @property
    def notebook(self) -> Limits:
        needed = _rounded_up(MEMORY_FACTOR * self.peak_memory / MEGABYTE, 512)
        return Limits(
            self._seconds(self.notebook_seconds),
            self.chosen.memory_mb or max(MIN_MEMORY_MB, needed),
            self.chosen.disk_mb or DISK_MB,
        )

    def test(self, test: str, seconds: float | None = None, memory: int | None = None) -> Quota:
        """One test's limits. `seconds` and `memory`, from its marker, override the rest."""
        usual = self._seconds(self.test_seconds.get(test, 0))
        return Quota(max(seconds or usual, self.min_seconds), memory or self.notebook.memory)

    def _seconds(self, needed: float) -> float:
        usual = self.chosen.seconds or max(MIN_SECONDS, _rounded_up(TIME_FACTOR * needed, 5))
        return min(max(usual, self.min_seconds), self.spare_seconds + 2 * needed)


def _rounded_up(value: float, step: int) -> int:
    """Round up to a multiple of `step`, so that noise in a measurement seldom moves a limit."""
    return step * math.ceil(value / step)
