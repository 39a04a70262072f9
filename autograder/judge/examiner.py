"""Puts an assignment's tests to a notebook. `grade` and plain `pytest` both go through here."""

import contextlib
import math
import random
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import PurePosixPath

import numpy as np
import psutil
import pytest
from _pytest.runner import runtestprotocol

from autograder.boundary.message import Message
from autograder.course.layout import Assignment
from autograder.errors import UserError
from autograder.judge.explain import Comparison
from autograder.judge.marks import Case
from autograder.judge.party import Reference, Student
from autograder.judge.plugin import TRIAL
from autograder.judge.run import Line, Run
from autograder.sandbox.client import Sandbox
from autograder.sandbox.limits import MEGABYTE, Limits
from autograder.sandbox.watch import Allowance
from autograder.submissions.submission import Submission

MIN_SECONDS, TIME_FACTOR = 15, 10
MIN_MEMORY_MB, MEMORY_FACTOR = 2048, 4
DISK_MB = 1024
_REFERENCE_SECONDS = 1800


@dataclass
class Trial:
    """One try at one test."""

    student: Student
    reference: Reference
    seed: int
    error: BaseException | None = None
    comparison: Comparison | None = None
    reports: list[pytest.TestReport] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        called = any(report.when == "call" for report in self.reports)
        return called and self.error is None and all(report.passed for report in self.reports)


class Examiner:
    def __init__(self, assignment: Assignment, sandbox: Sandbox, cases: list[Case]) -> None:
        self.assignment, self.cases = assignment, cases
        self.questions = list(dict.fromkeys(case.test.question for case in cases))
        self.solution = Submission(assignment.master.solution, {})
        self._sandbox = sandbox
        self._data = {name: path.read_bytes() for name, path in assignment.data.items()}
        self._reference: Run | None = None
        self._memory: dict[bytes, Message] = {}
        self._learning = True
        self._test_seconds: dict[str, float] = {}
        self._limits = Limits(
            _REFERENCE_SECONDS, psutil.virtual_memory().total // MEGABYTE, 16 * DISK_MB
        )
        self._ample = self._limits

    def close(self) -> None:
        if self._reference:
            self._reference.close()
            self._reference = None

    def settle(self, solution: Run | None = None) -> None:
        """Fix the limits by what the solution has needed, and remember nothing from here on."""
        self.close()
        self._learning = False
        chosen = self.assignment.limits
        seconds, peak = (solution.seconds, solution.peak_memory) if solution else (0, 0)
        memory = max(MIN_MEMORY_MB, 512 * math.ceil(MEMORY_FACTOR * peak / MEGABYTE / 512))
        self._limits = Limits(
            chosen.seconds or _generous(seconds),
            chosen.memory_mb or memory,
            chosen.disk_mb or DISK_MB,
        )

    @contextlib.contextmanager
    def run(self, submission: Submission) -> Iterator[Run]:
        memory = max([self._limits.memory, *(case.marker.memory_mb or 0 for case in self.cases)])
        with contextlib.closing(
            self._start(submission, replace(self._limits, memory=memory))
        ) as run:
            yield run

    def try_case(self, case: Case, run: Run, following: pytest.Item | None) -> Trial:
        """Try again, if the first try says more about the grader's choices than about the code."""
        at_end = False
        while True:
            trial = self._try(case, run, following, at_end=at_end)
            student = trial.student
            if self._learning:
                self._test_seconds[case.test.id] = student.allowance.cpu
            if trial.passed:
                return trial
            if student.line and run.stop_forking(student.line.process):
                continue
            question = case.test.question
            if at_end or not any(run.is_defined_later(n, question) for n in student.undefined):
                return trial
            at_end = True

    def _try(self, case: Case, run: Run, following: pytest.Item | None, *, at_end: bool) -> Trial:
        question = case.test.question
        reference = partial(
            Reference, partial(self._reference_copy, question), question, self._memory,
            learn=self._learning,
        )  # fmt: skip
        forbidden = {_locate(reference(), name, case): name for name in case.marker.forbid}
        connect = partial(run.copy, question, at_end=at_end)
        student = Student(run, connect, self._allowance(case), forbidden)
        trial = Trial(student, reference(), self.assignment.settings.seed)
        random.seed(0)  # for a test that draws from these rather than from `rng`
        np.random.seed(0)
        case.item.config.stash[TRIAL] = trial
        try:
            trial.reports = runtestprotocol(case.item, log=False, nextitem=following)
        finally:
            del case.item.config.stash[TRIAL]
        trial.error = student.stopped or trial.error
        return trial

    def _allowance(self, case: Case) -> Allowance:
        if self._learning:
            return Allowance(self._ample.seconds, self._ample.memory)
        usual = _generous(self._test_seconds.get(case.test.id, 0))
        seconds = case.marker.seconds or self.assignment.limits.seconds or usual
        return Allowance(seconds, case.marker.memory_mb or self._limits.memory)

    def _reference_copy(self, question: str) -> Line:
        self._reference = self._reference or self._start(self.solution, self._ample)
        return self._reference.copy(question)

    def _start(self, submission: Submission, limits: Limits) -> Run:
        files = _merge(self._data, submission.files)
        return Run(self._sandbox, submission.notebook, files, self._data, limits, self.questions)


def _generous(seconds: float) -> float:
    return max(MIN_SECONDS, 5 * math.ceil(TIME_FACTOR * seconds / 5))


def _locate(reference: Reference, name: str, case: Case) -> tuple[str, str]:
    try:
        return reference.ask(name, "locate", name)  # type: ignore[no-any-return]
    except (AttributeError, ImportError, ValueError):
        raise UserError(
            f"{case.test.id} forbids `{name}`, which is not a function or a class. "
            'Give its full name, like "sklearn.model_selection.train_test_split".'
        ) from None


def _merge(data: dict[str, bytes], own: dict[str, bytes]) -> dict[str, bytes]:
    """The course's files, and those of the student's that are not in any other file's way."""
    files: dict[str, bytes] = {}
    folders: set[str] = set()
    for name, content in (*data.items(), *own.items()):
        parents = set(map(str, PurePosixPath(name).parents))
        taken = name in files or name in folders or not parents.isdisjoint(files)
        if not taken and "../notebook" not in (name, *parents):
            files[name] = content
            folders |= parents
    return files
