"""What the command asks of the judge."""

from dataclasses import dataclass
from pathlib import Path

from autograder.course.layout import Assignment
from autograder.sandbox.client import Fallback
from autograder.submissions.submission import Submission


@dataclass(frozen=True)
class Job:
    """Sent once."""

    assignment: Assignment
    private: tuple[Path, ...] = ()  # beyond the course: the submissions and the results
    confined: bool = True
    fallback: Fallback = "refuse"


@dataclass(frozen=True)
class Task:
    """Sent for each submission."""

    submission: Submission
    question: str | None = None  # rather than all
    public: bool = False  # otter's public cases alone, so that nothing hidden can be inferred
