"""Puts one test to one notebook. `grade` and plain `pytest` both go through here."""

import contextlib
import random
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

import numpy as np
import pytest
from _pytest.runner import runtestprotocol

from autograder.course.assignment import Assignment
from autograder.errors import UserError
from autograder.judge.budget import Budget
from autograder.judge.execution import spec
from autograder.judge.execution.connection import Connection, Substitutes
from autograder.judge.execution.notebook import NotebookExecution
from autograder.judge.feedback.explain import Comparison
from autograder.judge.formats.otter_case import PreparedOtterCase
from autograder.judge.formats.pytest_marker import PytestCase
from autograder.judge.job import Purpose
from autograder.judge.objects.clients import ReferenceClient, SubmissionClient
from autograder.judge.plugin import ATTEMPT
from autograder.notebook import Cell, Notebook
from autograder.results import Failure, TestSpec
from autograder.sandbox.client import Sandbox
from autograder.sandbox.protocol.message import Message
from autograder.submissions.selection import Submission


@dataclass
class TestAttempt:
    """One try at a pytest test."""

    student: SubmissionClient
    reference: ReferenceClient
    seed: int
    error: BaseException | None = None
    comparison: Comparison | None = None
    reports: list[pytest.TestReport] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        called = any(report.when == "call" for report in self.reports)
        return called and self.error is None and all(report.passed for report in self.reports)


@dataclass(frozen=True)
class OtterAttempt:
    """One try at one of otter's cases."""

    student: SubmissionClient
    failure: Failure | None

    @property
    def passed(self) -> bool:
        return self.failure is None


T = TypeVar("T", TestAttempt, OtterAttempt)


class TestRunner:
    def __init__(
        self,
        assignment: Assignment,
        sandbox: Sandbox,
        cases: list[PytestCase],
        aliases: dict[str, str],
    ) -> None:
        self.assignment = assignment
        self.budget: Budget | None = None  # until the solution has been measured
        self.test_seconds: dict[str, float] = {}
        self._sandbox, self._cases = sandbox, cases
        public = {k: v for k, v in assignment.data.items() if k not in assignment.withheld}
        self._stage = partial(spec.stage, assignment, sandbox.share(public), aliases)
        self._reference: NotebookExecution | None = None
        self._memory: dict[bytes, Message] = {}

    def close(self) -> None:
        if self._reference:
            self._reference.close()
            self._reference = None

    def run(
        self,
        submission: Submission,
        questions: list[str],
        substitutes: Substitutes | None = None,
        *,
        purpose: Purpose = "grade",
        reads: dict[str, set[str]] | None = None,
    ) -> contextlib.closing[NotebookExecution]:
        limits = (self.budget or Budget.ample()).notebook
        own = [case.marker.memory_mb for case in self._cases if case.marker.memory_mb]
        limits = replace(limits, memory=max([limits.memory, *own]))
        stage = self._stage(submission, limits, purpose)
        if own:  # snapshots are read in the ended notebook, which may have grown past such a limit
            reads = None
        stage = replace(stage, reads=reads or {})
        return contextlib.closing(NotebookExecution(self._sandbox, stage, questions, substitutes))

    def reference(self) -> NotebookExecution:
        """The solution, run when it is first needed and kept."""
        if not self._reference:
            if not (solution := self.assignment.master.solution):
                raise UserError(f"{self.assignment.master.path} has no solution to compare with.")
            stage = self._stage(
                Submission(solution, self.assignment.solution_files), Budget.ample().notebook
            )
            questions = list(dict.fromkeys(case.test.question for case in self._cases))
            self._reference = NotebookExecution(self._sandbox, stage, questions)
        return self._reference

    def rehearsal(
        self, solution: Notebook, questions: list[str]
    ) -> contextlib.closing[NotebookExecution]:
        """The solution in a student's place. The reference, if it is wanted, runs beside it."""
        with ThreadPoolExecutor(1) as pool:
            if any("reference" in getattr(case.item, "fixturenames", ()) for case in self._cases):
                pool.submit(self.reference)  # if it fails, it will again when a test asks
            return self.run(Submission(solution, self.assignment.solution_files), questions)

    def try_imports(self, names: list[str]) -> list[str]:
        """The modules that a notebook would load for these names."""
        cells = tuple(Cell(n, "code", f"import {name}") for n, name in enumerate(names, 1))
        with self.run(Submission(Notebook(cells), {}), []) as run:
            return run.imported()

    def try_case(
        self, case: PytestCase, run: NotebookExecution, following: pytest.Item | None
    ) -> TestAttempt:
        return self._persist(case.test, run, partial(self.try_once, case, run, following))

    def try_check(self, check: PreparedOtterCase, run: NotebookExecution) -> OtterAttempt:
        def once(connect: Callable[[], Connection]) -> OtterAttempt:
            student = SubmissionClient(
                run, connect, (self.budget or Budget.ample()).test(check.test.id), None
            )
            return OtterAttempt(student, check.failure(student, discreet=bool(self.budget)))

        return self._persist(check.test, run, once)

    def try_once(
        self,
        case: PytestCase,
        run: NotebookExecution,
        following: pytest.Item | None,
        connect: Callable[[], Connection],
    ) -> TestAttempt:
        marker = case.marker
        quota = Budget.ample().test("")
        if self.budget:
            quota = self.budget.test(case.test.id, marker.seconds, marker.memory_mb)
        forbidden = {self._locate(name, case): name for name in marker.forbid}
        student = SubmissionClient(run, connect, quota, forbidden)
        attempt = TestAttempt(student, self._client(marker.name), self.assignment.settings.seed)
        random.seed(0)  # for a test that draws from these rather than from `rng`
        np.random.seed(0)
        case.item.config.stash[ATTEMPT] = attempt
        try:
            attempt.reports = runtestprotocol(case.item, log=False, nextitem=following)
        finally:
            del case.item.config.stash[ATTEMPT]
        attempt.error = student.stopped or attempt.error
        return attempt

    def _persist(
        self, test: TestSpec, run: NotebookExecution, once: Callable[[Callable[[], Connection]], T]
    ) -> T:
        """Try again, if a try says more about the grader's choices than about the code."""
        at_end = False
        while True:
            attempt = once(partial(run.copy, test.question, at_end=at_end))
            student = attempt.student
            if not self.budget:
                self.test_seconds[test.id] = student.quota.cpu
            if run.outgrow_snapshot(test.question, student.undefined):
                continue
            if attempt.passed:
                return attempt
            if student.line and run.stop_forking(student.line.process):
                continue
            if at_end or not any(run.is_defined_later(n, test.question) for n in student.undefined):
                return attempt
            at_end = True

    def _client(self, question: str) -> ReferenceClient:
        """It learns only from the solution's own tries, so nothing passes between students."""
        return ReferenceClient(
            lambda: self.reference().copy(question), question, self._memory, learn=not self.budget
        )

    def _locate(self, name: str, case: PytestCase) -> tuple[str, str]:
        try:
            place: tuple[str, str] = self._client(case.marker.name).ask(name, "locate", name)
        except (AttributeError, ImportError, ValueError):
            raise UserError(
                f"{case.test.id} forbids `{name}`, which is not a function or a class. "
                'Give its full name, like "sklearn.model_selection.train_test_split".'
            ) from None
        return place
