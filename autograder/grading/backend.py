"""What the grading service needs of whatever runs the judge."""

from typing import Protocol

from autograder.judge.job import GradingRequest
from autograder.results import PointScheme, Result


class GradingBackend(Protocol):
    """Grades one job's submissions. Nothing starts until it is asked, and any thread may ask."""

    @property
    def concurrency(self) -> int:
        """How many submissions it is worth asking about at once."""

    def scheme(self) -> PointScheme:
        """Prove the tests on the solution, and return what they are worth."""

    def run(self, request: GradingRequest) -> Result: ...

    def close(self) -> None:
        """Also ends whatever is being graded."""
