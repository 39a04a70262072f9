"""Hidden tests under plain `pytest`, against the reference or one `--submission`."""

import contextlib
from pathlib import Path

import pytest

from autograder.course.assignment import Assignment, Course
from autograder.errors import GraderError, UserError
from autograder.judge.budget import Budget
from autograder.judge.execution.notebook import NotebookExecution
from autograder.judge.formats.pytest_marker import PytestCase, read_cases
from autograder.judge.plugin import assignment_folder
from autograder.judge.runner import TestRunner
from autograder.sandbox.client import Sandbox
from autograder.submissions import selection
from autograder.submissions.archives import Unusable
from autograder.submissions.discovery import discover


class PytestDriver:
    def __init__(self, session: pytest.Session) -> None:
        self._session = session
        self._stack = contextlib.ExitStack()
        self._open: dict[Path, tuple[TestRunner, list[PytestCase], NotebookExecution]] = {}
        self.close = self._stack.close

    def run(self, item: pytest.Item, following: pytest.Item | None) -> None:
        try:
            if not (folder := assignment_folder(item.path)):
                raise UserError(f"{item.nodeid} belongs in tests/hidden/<assignment>/.")
            if folder not in self._open:
                self._open[folder] = self._start(folder)
            runner, cases, run = self._open[folder]
            case = next(case for case in cases if case.item is item)
            item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
            attempt = runner.try_case(case, run, following)
        except (UserError, GraderError, Unusable) as error:
            pytest.exit(str(error), pytest.ExitCode.USAGE_ERROR)
        for report in attempt.reports:
            if report.failed and run.problems:
                lines = [f"cell {each.frames[0].cell}: {each.message}" for each in run.problems]
                report.sections.append(("Errors in the notebook", "\n".join(lines)))
            item.ihook.pytest_runtest_logreport(report=report)
        item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)

    def _start(self, folder: Path) -> tuple[TestRunner, list[PytestCase], NotebookExecution]:
        config = self._session.config
        course = Course.find(folder)
        assignment = course.assignment(folder.name)
        path = config.getoption("submission")
        sandbox = self._stack.enter_context(contextlib.closing(Sandbox()))
        sandbox.prepare(
            assignment.master.libraries,
            assignment.secrets,
            confined=bool(path) and not config.getoption("no_sandbox"),
        )
        items = [item for item in self._session.items if item.path.is_relative_to(folder)]
        cases = read_cases([item for item in items if item.get_closest_marker("question")])
        runner = TestRunner(assignment, sandbox, cases, {})
        self._stack.callback(runner.close)
        assert assignment.master.solution
        work = selection.Submission(assignment.master.solution, assignment.solution_files)
        if path:
            runner.budget = Budget(assignment.limits)
            work = _read(config.invocation_params.dir / path, assignment)
        questions = list(dict.fromkeys(case.test.question for case in cases))
        return runner, cases, self._stack.enter_context(runner.run(work, questions))


def _read(path: Path, assignment: Assignment) -> selection.Submission:
    delivery, *others = discover([path], assignment.signature)
    if others:
        raise UserError(f"{path} holds several students' work. Give --submission one of them.")
    return selection.choose(selection.unpack(delivery), assignment.signature)
