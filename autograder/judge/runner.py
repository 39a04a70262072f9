"""Attempts tests on notebooks. `grade` and plain `pytest` both go through here."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from autograder.course.config import Show
from autograder.judge.attempt import TestAttempt
from autograder.judge.budget import Budget
from autograder.judge.execution.connection import Connection, Substitutes
from autograder.judge.execution.spec import CourseFiles
from autograder.judge.execution.states import QuestionStates
from autograder.judge.feedback import disclosure
from autograder.judge.formats import efficiency
from autograder.judge.formats.base import Conditions, Test, TestPlan
from autograder.judge.job import Purpose
from autograder.judge.objects.clients import Target
from autograder.judge.reference import Reference
from autograder.sandbox.client import Sandbox
from autograder.submissions.selection import Submission

# Added to a variant to get the next to try, if the solution itself fails on its inputs.
_VARIANT_OFFSETS = 0, 1 << 64, 2 << 64


@dataclass(frozen=True)
class TestRunner:
    sandbox: Sandbox
    files: CourseFiles
    reference: Reference
    tests: Sequence[Test]
    budget: Budget
    plans: Mapping[str, TestPlan]  # by the test's id
    secrets: frozenset[str] = frozenset()  # the withheld files that a notebook's cells get
    purpose: Purpose = "grade"
    is_calibrating: bool = False
    preloads: bool = False  # whether a notebook's slow imports are made before it is forked
    tests_in_passing: bool = False  # only for a caller that will `start_afresh` after a failure
    may_pause: bool = False  # only for one that will `run_to_end`
    _solution_attempts: dict[str, TestAttempt] = field(default_factory=dict)

    def start(
        self,
        submission: Submission,
        tests: Mapping[str, Sequence[Test]],
        substitutes: Substitutes | None = None,
    ) -> contextlib.closing[QuestionStates]:
        """Run a notebook, and keep its state for these tests, which are by question."""
        limits = self.budget.notebook
        own_limits = [test.memory_mb for test in self.tests if test.memory_mb]
        limits = replace(limits, memory=max([limits.memory, *own_limits]))
        secrets = frozenset() if self.purpose == "check" else self.secrets
        spec = replace(
            self.files.spec(submission, limits, secrets),
            draws=self.purpose == "draw",
            # Snapshots are read in the ended notebook, which may have outgrown a test's own limit.
            reads={} if own_limits else dict(self._reads(tests)),
            substitutes=substitutes,
            preloads=self.preloads,
            in_passing=self._in_passing(tests) if self.tests_in_passing else frozenset(),
            may_pause=self.may_pause,
        )
        # The solution's values are secrets, and its functions can read the withheld files.
        if substitutes and (substitutes.values or self.files.withheld):
            spec = replace(spec, has_secret_files=True)
        return contextlib.closing(QuestionStates(self.sandbox, spec, list(tests)))

    def show(self, test: Test) -> Show | None:
        """How much of a failure is to be shown, or None if nobody has said."""
        setting = self.files.assignment.options.show
        return test.default_show(
            setting.get(test.spec.question) if isinstance(setting, dict) else setting
        )

    def attempt(self, test: Test, states: QuestionStates, variant: int = 0) -> TestAttempt:
        """Attempt a test. A failure on a variant counts only if the solution passes on it."""
        plan = self.plans[test.spec.id]
        for offset in _VARIANT_OFFSETS if variant and test.is_random else ():
            attempt = self.attempt_as(test, plan, states, variant + offset)
            if attempt.passed or self.solution_attempt(test, variant + offset).passed:
                return attempt
        return self.attempt_as(test, plan, states)

    def attempt_as(
        self, test: Test, plan: TestPlan, states: QuestionStates, variant: int = 0
    ) -> TestAttempt:
        """Follow one plan. Try again if a failure may come from how the state was provided."""
        question, at_end = test.spec.question, False
        while True:
            connect = partial(states.copy, question, at_end=at_end)
            attempt = self._once(test, plan, states, connect, variant)
            attempt.follows_secret = states.has_seen_secret
            states.has_seen_secret |= disclosure.hands_over_secret(attempt, self.show(test))
            student, execution = attempt.student, states.execution
            if disclosure.may_quote(attempt, self.show(test)):
                execution.add_notes(student.notes)
            if states.drop_snapshot(question, student.undefined):
                continue
            if attempt.passed:
                return attempt
            if student.connection and states.takes_blame(student.connection.process):
                continue
            is_later = (execution.is_defined_later(name, question) for name in student.undefined)
            if at_end or not any(is_later):
                return attempt
            at_end = True

    def solution_attempt(self, test: Test, variant: int) -> TestAttempt:
        """Attempt a test on the solution. The last such attempt at each test is remembered."""
        remembered, key = self._solution_attempts, test.spec.id
        if key not in remembered or remembered[key].variant != variant:
            (remembered[key],) = self.attempts_on_solution([(test, variant)])
        return remembered[key]

    def attempts_on_solution(
        self, tests: Sequence[tuple[Test, int]], redefinition: str = ""
    ) -> list[TestAttempt]:
        """Attempt one question's tests, each on its variant, in a fork of the solution.

        The code in `redefinition`, such as a listed mistake, is run in the fork first.
        """
        fork = self.reference.copy(tests[0][0].spec.question).fork()
        states, attempts = self.reference.states(), []
        with fork.channel:
            if redefinition:
                fork.ask("define", redefinition)
            for test, variant in tests:
                plan = replace(self.plans[test.spec.id], files=frozenset())  # the fork has them all
                attempts.append(
                    self._once(test, plan, states, lambda: fork, variant, not redefinition)
                )
        tests[0][0].finish()
        return attempts

    def _once(
        self,
        test: Test,
        plan: TestPlan,
        states: QuestionStates,
        connect: Callable[[], Connection],
        variant: int,
        on_solution: bool = False,
    ) -> TestAttempt:
        quota = self.budget.test(test.spec.id, test.seconds, test.memory_mb)
        if self.is_calibrating:
            quota = self.budget.test(test.spec.id)
        stopwatch = efficiency.Stopwatch(connect)
        if test.max_slowdown and self.is_calibrating:
            connect = stopwatch.connect
        elif test.max_slowdown and plan.solution_cpu is not None:
            quota.seconds = efficiency.allowed_seconds(test.max_slowdown, plan.solution_cpu)
        is_public_check = self.purpose == "check"
        files = {} if is_public_check else {name: self.files.withheld[name] for name in plan.files}
        sets_files = files or (states.has_seen_secret and not on_solution and self.files.withheld)
        target = Target(
            states.execution.notebook,
            connect,
            quota,
            plan.permissions,
            opening=(("files", files),) if sets_files else (),
            is_solution=on_solution or self.is_calibrating,
        )
        new_reference = partial(
            self.reference.client, test.spec.question, learn=self.is_calibrating
        )
        attempt = test.run(
            Conditions(states.execution, target, plan, new_reference, variant, is_public_check)
        )
        attempt.cpu_seconds = stopwatch.read()
        if test.max_slowdown:
            efficiency.fail_if_too_slow(attempt, test.max_slowdown)
        attempt.uses_withheld_files |= bool(files)
        attempt.student.is_open = attempt.reference.is_open = False
        return attempt

    def _in_passing(self, tests: Mapping[str, Sequence[Test]]) -> set[str]:
        """The questions whose tests leave no withheld file behind for later cells to read."""
        return {q for q, own in tests.items() if not any(self.plans[t.spec.id].files for t in own)}

    def _reads(self, tests: Mapping[str, Sequence[Test]]) -> Iterator[tuple[str, frozenset[str]]]:
        """The questions whose tests only look at variables, each with those variables."""
        for question, own in tests.items():
            plans = [self.plans[test.spec.id] for test in own]
            if all(plan.reads is not None and not plan.files for plan in plans):
                yield question, frozenset().union(*(plan.reads or () for plan in plans))
