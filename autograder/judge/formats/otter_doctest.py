"""Decides whether the examples of an OK-format case printed what they should."""

import doctest
import re
import traceback
from collections.abc import Iterable
from typing import NamedTuple

from autograder.judge.attempt import TestAttempt
from autograder.sandbox.runtime.doctests import Outputs

_NUMPY_SCALAR = re.compile(
    r"""\bnp\.(?:(True|False)_|complex\d+(\([^()]*\))|(?:u?int\d+|float\d+|str_|bytes_)"""
    r"""\((b?'(?:[^'\\]|\\.)*'|b?"(?:[^"\\]|\\.)*"|[^()'"]*)\))"""
)


class ExampleResult(NamedTuple):
    outputs: Outputs
    error: BaseException | None


class WrongOutput(AssertionError):
    """Its `__cause__` is what the example raised, if it did."""

    def __init__(self, example: doctest.Example, got: str) -> None:
        super().__init__("The output is not what was expected.")
        self.example, self.got = example, got


def examples(text: str) -> list[doctest.Example]:
    found = doctest.DocTestParser().get_examples(text)
    return [example for example in found if not example.options.get(doctest.SKIP)]


def check(
    expected: list[doctest.Example], results: Iterable[ExampleResult], attempt: TestAttempt
) -> None:
    """Raise `WrongOutput` for the first example that matches neither with prints nor without."""
    for example, (outputs, error) in zip(expected, results, strict=True):
        whole, own, _ = outputs
        with_prints = _matches(example, [whole], error)
        without_prints = _matches(example, list(outputs[1:]), error)
        if not with_prints and not without_prints:
            raise WrongOutput(example, whole) from error
        attempt.needs_prints |= not without_prints
        if not with_prints and whole != own:
            attempt.stray_prints = attempt.stray_prints or WrongOutput(example, whole)


def _matches(example: doctest.Example, candidates: list[str], error: BaseException | None) -> bool:
    flags = sum(flag for flag, is_on in example.options.items() if is_on)
    want = example.want
    if error is not None:
        if example.exc_msg is None:
            return False
        lines = traceback.format_exception_only(error)
        want, candidates = example.exc_msg, [line for line in lines if line[0] != " "][:1]
        if flags & doctest.IGNORE_EXCEPTION_DETAIL:
            return re.split(r"[:\n]", want)[0].rpartition(".")[2] == type(error).__name__
    checker = doctest.OutputChecker()
    candidates = [got if got.endswith("\n") or not got else f"{got}\n" for got in candidates]
    return any(checker.check_output(_plain(want), _plain(got), flags) for got in candidates)


def _plain(text: str) -> str:
    """NumPy 2 prints `np.True_` and `np.float64(0.5)` where NumPy 1 printed `True` and `0.5`."""
    return _NUMPY_SCALAR.sub(lambda found: found[1] or found[2] or found[3], text)
