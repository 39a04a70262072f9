"""What the command asks of the judge."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from autograder.course.assignment import Assignment
from autograder.sandbox.client import Fallback
from autograder.submissions.selection import Submission

# "check" runs the public tests alone, so nothing hidden can be inferred. "draw" runs no test.
# "screen" only finds whether any points are lost, in little more time than the solution takes.
Purpose = Literal["grade", "check", "draw", "screen"]


@dataclass(frozen=True)
class Job:
    """The assignment to grade, and how to confine it. Sent once, when the judge starts."""

    assignment: Assignment
    private: tuple[Path, ...] = ()  # beyond the course: the submissions and the results
    confined: bool = True
    fallback: Fallback = "refuse"


@dataclass(frozen=True)
class GradingRequest:
    """One submission to grade."""

    submission: Submission
    question: str | None = None  # or None for all
    purpose: Purpose = "grade"
    variant: int = 0  # each number gives the pytest tests another set of random inputs
    seconds: float | None = None  # in place of the assignment's time limit
    min_seconds: float = 0  # the least time that a cell or a test gets, whatever else is set
    spare_seconds: float = math.inf  # shortens limits to this much over twice the solution's time
