"""One pytest session that collects the tests once, and then runs them as often as it is told."""

import contextlib
import io
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import pytest

from autograder.errors import GraderError, UserError
from autograder.judge.own_limits import cpu_limit

T = TypeVar("T")

_JUDGE_SECONDS = 300  # of the judge's own CPU time, for one test


class Session:
    """A pytest plugin that takes over the loop which would run each test once."""

    def __init__(self, use: Callable[["Session"], None]) -> None:
        self.items: list[pytest.Item] = []
        self._use = use
        self._complaints = io.StringIO()
        self._error: Exception | None = None
        self._started = False

    def start(self, tests: Path) -> None:
        """Collect, and call `use`."""
        if not tests.is_dir():
            return self._use(self)
        options = [
            *("-c", os.devnull, f"--rootdir={tests}", f"--confcutdir={tests.parent}"),
            *("--disable-plugin-autoload", "-p", "autograder.judge.plugin"),
            *(
                "-p",
                "no:cacheprovider",
                "-p",
                "no:logging",
                "--capture=no",
                "--tb=short",
                "--color=no",
            ),
        ]
        with contextlib.redirect_stderr(self._complaints):
            pytest.main([str(tests), *options], plugins=[self])
        if not self._started:
            raise UserError(
                f"The tests in {tests} cannot be loaded.\n{self._complaints.getvalue()}"
            )
        if self._error:
            raise self._error
        return None

    def run(self, item: pytest.Item, protocol: Callable[[], T]) -> T:
        """Call `protocol` inside pytest's own wrappers, which see to assertions and warnings."""
        self._protocol = protocol
        with cpu_limit(lambda: _JUDGE_SECONDS, _overran):
            outcome: T = item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
        return outcome

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._complaints.write(report.longreprtext)

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        if not session.testsfailed:
            self.items, self._started = session.items, True
            sys.stderr = sys.__stderr__
            try:
                self._use(self)
            except Exception as error:  # pytest would print it and carry on
                self._error = error
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self) -> object:
        return self._protocol()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: Any) -> pytest.TestReport:
        """pytest's own report formats the traceback, which takes longer than most tests."""
        outcome: Any = "failed" if call.excinfo else "passed"
        return pytest.TestReport(item.nodeid, ("", 0, ""), {}, outcome, None, call.when)


def _overran() -> GraderError:
    return GraderError(f"A test computed for more than {_JUDGE_SECONDS} seconds in the judge.")
