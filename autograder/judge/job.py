"""What the command asks of the judge."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from autograder.course.assignment import Assignment
from autograder.sandbox.client import Fallback
from autograder.submissions.selection import Submission

# "check" runs otter's public cases alone, so nothing hidden can be inferred. "draw" runs no test.
Purpose = Literal["grade", "check", "draw"]


@dataclass(frozen=True)
class Job:
    """Sent once."""

    assignment: Assignment
    private: tuple[Path, ...] = ()  # beyond the course: the submissions and the results
    confined: bool = True
    fallback: Fallback = "refuse"


@dataclass(frozen=True)
class GradingRequest:
    """Sent for each submission."""

    submission: Submission
    question: str | None = None  # rather than all
    purpose: Purpose = "grade"
