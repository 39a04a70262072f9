"""Names the mistake: a listed one that a student's code behaves like, or a common slip."""

import traceback
from collections.abc import Callable
from dataclasses import dataclass

from autograder.course.variants import AnswerVariant
from autograder.judge.attempt import TestAttempt
from autograder.judge.feedback.slips import slip
from autograder.judge.objects.compare import Mismatch
from autograder.judge.objects.errors import MissingName, origin_of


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
        is_assertion = type(error) in (AssertionError, Mismatch) and not origin_of(error)
        text = "" if is_assertion else str(error)
        return cls(
            lines, f"{type(error).__name__} {text}", error if type(error) is Mismatch else None
        )

    def is_like(self, other: "Behaviour") -> bool:
        if (self.lines, self.error) != (other.lines, other.error):
            return False
        return other.mismatch.repeats(self.mismatch) if self.mismatch and other.mismatch else True


class Hints:
    """A question's mistakes are run when the first student gets it wrong."""

    def __init__(self, mistakes: list[AnswerVariant], tests: str) -> None:
        self._mistakes, self._tests = mistakes, tests
        # Each mistake's behaviour on the variants of the tests that it last met.
        self._known: dict[AnswerVariant, tuple[list[int], list[Behaviour]]] = {}

    def listed(
        self,
        question: str,
        attempts: list[TestAttempt],
        try_out: Callable[[str], list[TestAttempt]],
    ) -> AnswerVariant | None:
        """The one mistake that goes the same way on every test, if there is one.

        `try_out` makes the same attempts on the solution, with some code run after it.
        """
        if all(each.passed or isinstance(each.error, MissingName) for each in attempts):
            return None
        own, variants = self._observe(attempts), [each.variant for each in attempts]
        by_hint: dict[str, AnswerVariant] = {}
        for mistake in (each for each in self._mistakes if each.question == question):
            if mistake not in self._known or self._known[mistake][0] != variants:
                self._known[mistake] = variants, self._observe(try_out(mistake.source))
            if all(map(Behaviour.is_like, own, self._known[mistake][1])):
                by_hint.setdefault(mistake.hint, mistake)
        return by_hint.popitem()[1] if len(by_hint) == 1 else None

    def _observe(self, attempts: list[TestAttempt]) -> list[Behaviour]:
        return [Behaviour.of(attempt, self._tests) for attempt in attempts]


def generic_hint(attempt: TestAttempt, *, with_expected: bool) -> str:
    """A hint that needs no list of mistakes, or ""."""
    error = attempt.error
    if isinstance(error, Mismatch) and (hint := slip(error, with_expected=with_expected)):
        return hint
    for record in attempt.student.records:
        if record.changed:
            return f"`{record.callee}` changes its argument `{record.changed[0]}`. Work on a copy."
    return ""
