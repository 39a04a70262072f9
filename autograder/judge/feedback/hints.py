"""Names the mistake: a listed one that a student's code behaves like, or a common generic_hint."""

import traceback
from collections.abc import Callable
from dataclasses import dataclass

from autograder.course.variants import AnswerVariant
from autograder.judge.objects.clients import MissingName
from autograder.judge.objects.compare import Mismatch
from autograder.judge.runner import TestAttempt


@dataclass(frozen=True)
class Behaviour:
    """How one test went: where it failed, with what, and on which value."""

    lines: tuple[int, ...] = ()
    error: str = ""
    mismatch: Mismatch | None = None

    @classmethod
    def of(cls, attempt: TestAttempt, tests: str) -> "Behaviour":
        if (error := attempt.error) is None:
            return cls()
        frames = traceback.walk_tb(error.__traceback__)
        lines = tuple(line for frame, line in frames if frame.f_code.co_filename.startswith(tests))
        # An assertion's text can hold values that differ between two makers of the same mistake.
        text = "" if type(error) in (AssertionError, Mismatch) else str(error)
        return cls(
            lines, f"{type(error).__name__} {text}", error if type(error) is Mismatch else None
        )

    def is_like(self, other: "Behaviour") -> bool:
        if (self.lines, self.error) != (other.lines, other.error):
            return False
        return other.mismatch.repeats(self.mismatch) if self.mismatch and other.mismatch else True


class Hints:
    """A question's mistakes are run when the first student gets it wrong."""

    def __init__(
        self,
        mistakes: list[AnswerVariant],
        tests: str,
        try_out: Callable[[AnswerVariant], list[TestAttempt]],
    ) -> None:
        self._mistakes, self._tests, self._try_out = mistakes, tests, try_out
        self._behaviours: dict[AnswerVariant, list[Behaviour]] = {}

    def listed(self, question: str, attempts: list[TestAttempt]) -> AnswerVariant | None:
        """The one mistake that goes the same way on every test, if there is one."""
        if all(attempt.passed or isinstance(attempt.error, MissingName) for attempt in attempts):
            return None
        own = self._observe(attempts)
        by_hint: dict[str, AnswerVariant] = {}
        for mistake in self._mistakes:
            if mistake.question == question:
                if mistake not in self._behaviours:
                    self._behaviours[mistake] = self._observe(self._try_out(mistake))
                if all(map(Behaviour.is_like, own, self._behaviours[mistake])):
                    by_hint.setdefault(mistake.hint, mistake)
        return by_hint.popitem()[1] if len(by_hint) == 1 else None

    def _observe(self, attempts: list[TestAttempt]) -> list[Behaviour]:
        return [Behaviour.of(attempt, self._tests) for attempt in attempts]


def generic_hint(attempt: TestAttempt) -> str:
    """What can be said of a failure with no list of mistakes."""
    if isinstance(attempt.error, Mismatch) and attempt.error.is_reordering:
        return "The values are right, but in the wrong order."
    for use in attempt.student.uses:
        if use.changed:
            function = use.label.partition("(")[0]
            return f"`{function}` changes its argument `{use.changed[0]}`. Work on a copy."
    return ""
