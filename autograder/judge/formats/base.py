"""What the runner needs of a test, whichever format it was written in."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

from autograder.course.config import Show
from autograder.judge.attempt import Reading, TestAttempt
from autograder.judge.execution.notebook import NotebookExecution
from autograder.judge.objects.clients import ReferenceClient, Target
from autograder.judge.objects.link import Permission
from autograder.results import Failure, TestSpec


@dataclass(frozen=True)
class TestPlan:
    """How a test is run for the whole class. Only its own text and the solution decide this."""

    inside: str = ""  # why it runs in the student's process, if it does
    files: frozenset[str] = frozenset()  # the withheld files that the notebook gets meanwhile
    permissions: frozenset[Permission] | None = None  # None for all
    reads: frozenset[str] | None = None  # the variables that it looks at, if it does nothing else
    needs_prints: bool = False  # whether it expects something that the solution prints
    answers: tuple[bytes, ...] = ()  # the fingerprints of what the solution gave it
    solution_cpu: float | None = None  # seconds, once measured, if it has a `max_slowdown`
    reading: Reading = "score"
    fails_on_stderr: bool = True  # if it is an nbgrader test that writes there itself
    is_proved: bool = True  # unless the solution has no answer to it


@dataclass(frozen=True)
class Conditions:
    """Everything that one attempt needs."""

    execution: NotebookExecution
    target: Target
    plan: TestPlan
    new_reference: Callable[[], ReferenceClient]
    variant: int
    is_public_check: bool  # whose result the student sees at once, and as often as they like


class Test(ABC):
    spec: TestSpec
    show: Show | None = None  # as the test itself says
    builds_on: tuple[str, ...] = ()
    seconds: float | None = None
    max_slowdown: float | None = None  # how many times the solution's CPU time it may take
    memory_mb: int | None = None
    success_message = failure_message = ""
    is_random = False  # whether another variant gives it other inputs
    is_generated = False  # whether Hypothesis makes up its inputs
    uses_reference = False
    matches_mistakes = False  # whether its failures are precise enough to tell mistakes apart
    unproved_plan: TestPlan | None = None  # for when the solution fails it by having no answer

    @abstractmethod
    def plans(self) -> list[TestPlan]:
        """The ways to try it on the solution, best first. With no solution there is just one."""

    @abstractmethod
    def run(self, conditions: Conditions) -> TestAttempt: ...

    @abstractmethod
    def explain(self, attempt: TestAttempt, *, with_expected: bool) -> Failure:
        """Describe a failed attempt, with text that came from the notebook's process."""

    @abstractmethod
    def refusal(self, attempt: TestAttempt) -> str:
        """Tell the author how the solution fails it. Return "" if it is to be left out instead."""

    def default_show(self, setting: Show | None) -> Show | None:
        """How much is shown, given the setting for its question."""
        return self.show or setting

    def finish(self) -> None:  # noqa: B027
        """Called when the question's tests are done with one notebook."""
