"""`max_slowdown`: a limit on a test's CPU time that is part of the question.

To pass it is an ordinary failure, where passing one of the grader's limits asks for a review.
"""

from collections.abc import Callable

from autograder.judge.attempt import TestAttempt
from autograder.judge.execution.connection import Connection
from autograder.judge.objects.errors import Stopped
from autograder.sandbox.limits import WAITING_FACTOR

_SLACK = 0.5  # seconds, for an import or a busy machine
_RESOLUTION = 0.01  # seconds, of the system's count of CPU time


class Stopwatch:
    """Measures the CPU time that a notebook uses from when a test connects to it."""

    def __init__(self, connect: Callable[[], Connection]) -> None:
        self._connect = connect
        self._connection: Connection | None = None
        self._start = 0.0

    def connect(self) -> Connection:
        self._connection = self._connect()
        self._start = self._connection.process.cpu_seconds()
        return self._connection

    def read(self) -> float:
        return self._connection.process.cpu_seconds() - self._start if self._connection else 0


def allowed_seconds(max_slowdown: float, solution_cpu: float) -> float:
    return max_slowdown * max(solution_cpu, _RESOLUTION) + _SLACK


def fail_if_too_slow(attempt: TestAttempt, max_slowdown: float) -> None:
    """If the attempt was stopped for its time, make that an ordinary failure."""
    student, quota = attempt.student, attempt.student.quota
    is_over = quota.cpu > quota.seconds or quota.cpu + quota.idle > WAITING_FACTOR * quota.seconds
    if student.stopped and student.stopped.fatal and is_over:
        why = f"is too slow: it may take {max_slowdown:g} times as long as the solution"
        attempt.error = student.stopped = Stopped(student.stopped.label, why)
