"""A hidden pytest test."""

import contextlib
import random
import traceback
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pytest
from _pytest.runner import runtestprotocol

from autograder.errors import UserError
from autograder.judge.attempt import TestAttempt
from autograder.judge.feedback.disclosure import notice_held_out_input
from autograder.judge.feedback.explain import explain
from autograder.judge.formats.base import Conditions, Test, TestPlan
from autograder.judge.formats.pytest_marker import MarkedItem
from autograder.judge.formats.pytest_state import RUNNING, Running, test_seed
from autograder.judge.objects.clients import SubmissionClient
from autograder.results import Failure

Protocol = Callable[[], list[pytest.TestReport]]
Wrapper = Callable[[pytest.Item, Protocol], list[pytest.TestReport]]


class PytestCase(Test):
    matches_mistakes = True

    def __init__(self, marked: MarkedItem, course_seed: int, wrapper: Wrapper) -> None:
        """`wrapper` calls a protocol inside pytest's own hooks for an item."""
        self.item, self.spec, marker = marked.item, marked.spec, marked.marker
        self.show, self.builds_on = marker.show, marker.builds_on
        self.seconds, self.memory_mb = marker.seconds, marker.memory_mb
        self.max_slowdown = marker.max_slowdown
        self._forbid, self._course_seed, self._wrapper = marker.forbid, course_seed, wrapper
        self._function: Any = getattr(self.item, "function", None)
        self.is_generated = hasattr(self._function, "hypothesis")
        fixtures = getattr(self.item, "fixturenames", ())
        self.is_random = "rng" in fixtures or self.is_generated
        self.uses_reference = "reference" in fixtures

    def plans(self) -> list[TestPlan]:
        return [TestPlan()]

    def run(self, conditions: Conditions) -> TestAttempt:
        target = conditions.target
        forbidden = {self._locate(name, conditions): name for name in self._forbid}
        unused_memory = conditions.execution.spec.limits.memory - target.quota.memory
        student = SubmissionClient(target, ("begin", forbidden, max(0, unused_memory)))
        student.forbidden = self._forbid
        reference = conditions.new_reference()
        attempt = TestAttempt(conditions.execution, student, reference, conditions.variant)
        if self.is_generated:
            attempt.has_drawn = lambda: True
        student.on_call = partial(notice_held_out_input, attempt)
        seed = test_seed(self._course_seed, self.spec.id, conditions.variant)
        random.seed(0)  # for a test that draws from these rather than from `rng`
        np.random.seed(0)
        self.item.config.stash[RUNNING] = Running(attempt, seed)
        try:
            with self._hypothesis_seed(seed if conditions.variant else None):
                attempt.reports = self._wrapper(self.item, self._protocol)
        finally:
            del self.item.config.stash[RUNNING]
        attempt.error = student.stopped or attempt.error
        was_called = any(report.when == "call" for report in attempt.reports)
        is_clean = attempt.error is None and all(report.passed for report in attempt.reports)
        attempt.passed = was_called and is_clean
        return attempt

    def finish(self) -> None:
        """End its module's and its class's fixtures. The session's stay for the next student."""
        session: Any = self.item.session
        session._setupstate.teardown_exact(session)

    def explain(self, attempt: TestAttempt, *, with_expected: bool) -> Failure:
        return explain(attempt, with_expected=with_expected)

    def refusal(self, attempt: TestAttempt) -> str:
        is_skipped = isinstance(attempt.error, pytest.skip.Exception | pytest.xfail.Exception)
        if is_skipped or self.item.get_closest_marker("xfail"):
            return ""
        why = "".join(traceback.format_exception_only(attempt.error))
        return f"{why}For more, run: pytest {self.item.path}"

    def _protocol(self) -> list[pytest.TestReport]:
        """Which test follows is not known, so wider fixtures end only when one does not fit."""
        item: Any = self.item
        item.session._setupstate.teardown_exact(item)
        return runtestprotocol(item, log=False, nextitem=item.parent)

    @contextlib.contextmanager
    def _hypothesis_seed(self, seed: int | None) -> Iterator[None]:
        """Set what `hypothesis.seed` sets, for one attempt."""
        if seed is None or not self.is_generated:
            yield
            return
        before = self._function._hypothesis_internal_use_seed
        self._function._hypothesis_internal_use_seed = seed
        try:
            yield
        finally:
            self._function._hypothesis_internal_use_seed = before

    def _locate(self, name: str, conditions: Conditions) -> tuple[str, str]:
        try:
            place: tuple[str, str] = conditions.new_reference().request(name, "locate", name)
        except (AttributeError, ImportError, ValueError):
            raise UserError(
                f"{self.spec.id} forbids `{name}`, which is not a function, a class or a module. "
                'Give its full name, like "sklearn.model_selection.train_test_split".'
            ) from None
        return place
