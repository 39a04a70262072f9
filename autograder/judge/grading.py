"""Inside one pytest session: collect the tests once, prove them on the reference, then grade."""

import contextlib
import io
import os
import signal
import sys
import traceback
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NoReturn

import pytest

from autograder.course.layout import Assignment
from autograder.errors import GraderError, UserError
from autograder.judge.examiner import Examiner, Trial
from autograder.judge.explain import explain
from autograder.judge.marks import Case, read_cases
from autograder.judge.run import Run
from autograder.results import Result, Rubric, Status, Verdict, printable
from autograder.sandbox.client import Sandbox
from autograder.submissions.submission import Submission

_JUDGE_SECONDS = 300  # of the judge's own CPU time, for one test


class Grader:
    """Calls `use` once it is ready to grade. It is also the pytest plugin that gets it there."""

    def __init__(
        self, assignment: Assignment, sandbox: Sandbox, use: Callable[["Grader"], None]
    ) -> None:
        self._assignment, self._sandbox, self._use = assignment, sandbox, use
        self._complaints = io.StringIO()
        self._error: Exception | None = None
        self._started = False

    def start(self) -> None:
        tests = self._assignment.tests
        if not tests.is_dir():
            raise UserError(f"There are no hidden tests. Write them in {tests}/test_*.py.")
        options = [
            *("-c", os.devnull, f"--rootdir={tests}", f"--confcutdir={tests.parent}"),
            *("--disable-plugin-autoload", "-p", "autograder.judge.plugin"),
            *("-p", "no:cacheprovider", "--capture=no", "--tb=short", "--color=no"),
        ]
        with contextlib.redirect_stderr(self._complaints):
            pytest.main([str(tests), *options], plugins=[self])
        if self._error:
            raise self._error
        if not self._started:
            raise UserError(
                f"The tests in {tests} cannot be loaded.\n{self._complaints.getvalue()}"
            )

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._complaints.write(report.longreprtext)

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        if not session.testsfailed:
            self._started = True
            sys.stderr = sys.__stderr__
            try:
                self._prove(session.items)
                self._use(self)
            except Exception as error:  # pytest would print it and carry on
                self._error = error
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, nextitem: pytest.Item) -> Trial:
        """Reached through the hook, so that pytest's wrappers see to assertions and warnings."""
        return self._try(nextitem)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> pytest.TestReport:
        """pytest's own report formats the traceback, which takes longer than most tests."""
        outcome: Any = "failed" if call.excinfo else "passed"
        return pytest.TestReport(item.nodeid, ("", 0, ""), {}, outcome, None, call.when)  # type: ignore[arg-type]

    def grade(self, submission: Submission) -> Result:
        try:
            with self._examiner.run(submission) as run:
                verdicts = tuple(self._verdict(*each) for each in self._trials(run))
        except Exception as error:
            reason = str(error) if isinstance(error, GraderError) else repr(error)
            return Result(Status.GRADER_ERROR, printable(reason))
        result = Result(Status.GRADED, "", verdicts, run.problems, tuple(run.notes))
        return replace(result, status=Status.REVIEW) if result.fatal_problems else result

    def _prove(self, items: list[pytest.Item]) -> None:
        """A test that the reference fails would mark down everyone, so grading does not start."""
        self._examiner = examiner = Examiner(self._assignment, self._sandbox, read_cases(items))
        with contextlib.closing(examiner), examiner.run(examiner.solution) as run:
            skipped = [case for case, trial in self._trials(run) if _is_skipped(case, trial)]
        examiner.cases = [case for case in examiner.cases if case not in skipped]
        if not examiner.cases:
            raise UserError(f"There are no tests to run in {self._assignment.tests}/test_*.py.")
        examiner.settle(run)
        self.rubric = Rubric(tuple(case.test for case in examiner.cases))

    def _trials(self, run: Run) -> Iterator[tuple[Case, Trial]]:
        signal.signal(signal.SIGPROF, _overran)
        for question in self._examiner.questions:
            cases = [case for case in self._examiner.cases if case.test.question == question]
            for index, case in enumerate(cases, 1):
                # Naming the session as what follows keeps its fixtures for the next student.
                following: Any = cases[index].item if index < len(cases) else case.item.session
                signal.setitimer(signal.ITIMER_PROF, _JUDGE_SECONDS)
                self._try = partial(self._examiner.try_case, case, run)
                trial = case.item.ihook.pytest_runtest_protocol(item=case.item, nextitem=following)
                signal.setitimer(signal.ITIMER_PROF, 0)
                yield case, trial
            run.finish(question)

    def _verdict(self, case: Case, trial: Trial) -> Verdict:
        if fault := trial.student.fault or trial.reference.fault:
            raise fault
        if trial.passed:
            return Verdict(case.test, None)
        if trial.error is None or isinstance(trial.error, GraderError) or not trial.student.uses:
            raise GraderError(f"{case.test.id} failed by itself: {trial.error!r}")
        return Verdict(case.test, explain(trial.error, trial.student, trial.comparison))


def _is_skipped(case: Case, trial: Trial) -> bool:
    if trial.passed:
        return False
    if isinstance(trial.error, pytest.skip.Exception | pytest.xfail.Exception):
        return True
    if case.item.get_closest_marker("xfail"):
        return True
    cells = [f"\nIts cell {p.frames[0].cell}: {p.message}" for p in trial.student.run.problems]
    error = "".join(traceback.format_exception_only(trial.error)).strip()
    raise UserError(
        f"The reference fails {case.test.id}, so nobody was graded.\n{error}{''.join(cells)}\n"
        f"For more, run: pytest {case.item.path}"
    )


def _overran(*_: object) -> NoReturn:
    raise GraderError(f"A test computed for more than {_JUDGE_SECONDS} seconds in the judge.")
