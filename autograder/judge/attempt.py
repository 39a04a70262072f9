"""One try of one test on one notebook, and how it went."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

import pytest

from autograder.judge.execution.notebook import NotebookExecution
from autograder.judge.objects.clients import ReferenceClient, SubmissionClient

# What the last value of an nbgrader test is taken for. "plain score" is nbgrader's own rule: a
# score only if it is one of Python's own numbers, and not negative.
Reading = Literal["score", "plain score", "output"]


@dataclass
class TestAttempt:
    execution: NotebookExecution
    student: SubmissionClient
    reference: ReferenceClient
    variant: int = 0
    passed: bool = False
    error: BaseException | None = None
    comparison: tuple[str, object, object] | None = None  # of a failed `assert`: operator, sides
    reports: list[pytest.TestReport] = field(default_factory=list)
    cpu_seconds: float = 0  # of the solution, on a test that has a `max_slowdown`
    reading: Reading = "score"  # as the solution's last value shows it to be
    has_drawn: Callable[[], bool] = lambda: False  # whether the test has drawn random inputs yet

    # These two are for a doctest that passed.
    needs_prints: bool = False  # whether it expected something that the notebook printed
    stray_prints: AssertionError | None = None  # how it fails if all that was printed counts

    # The rest is for `feedback.disclosure`.
    uses_withheld_files: bool = False
    has_held_out_input: bool = False
    follows_secret: bool = False  # whether the notebook had met a secret before this attempt
