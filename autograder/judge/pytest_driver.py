"""Runs hidden tests under plain `pytest`, against the solution or one `--submission`."""

import contextlib
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from autograder.course.assignment import Assignment, Course
from autograder.errors import GraderError, UserError
from autograder.judge.budget import Budget
from autograder.judge.calibration import Calibration, first_plans
from autograder.judge.execution.spec import CourseFiles
from autograder.judge.execution.states import QuestionStates
from autograder.judge.formats.pytest_case import PytestCase
from autograder.judge.formats.pytest_marker import read_markers
from autograder.judge.formats.pytest_state import assignment_folder
from autograder.judge.questions import by_question
from autograder.judge.reference import solution_of
from autograder.judge.runner import TestRunner
from autograder.sandbox.client import Sandbox
from autograder.submissions import selection
from autograder.submissions.archives import Unusable
from autograder.submissions.discovery import discover


@dataclass(frozen=True)
class _Started:
    runner: TestRunner
    cases: dict[pytest.Item, PytestCase]
    states: QuestionStates


class PytestDriver:
    def __init__(self, session: pytest.Session) -> None:
        self._session = session
        self._stack = contextlib.ExitStack()
        self._started: dict[Path, _Started] = {}  # by the assignment's folder of tests
        self.close = self._stack.close

    def run(self, item: pytest.Item, following: pytest.Item | None) -> None:
        try:
            if not (folder := assignment_folder(item.path)):
                raise UserError(f"{item.nodeid} belongs in tests/hidden/<assignment>/.")
            if folder not in self._started:
                self._started[folder] = self._start(folder)
            started = self._started[folder]
            item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
            attempt = started.runner.attempt(started.cases[item], started.states)
            item.session._setupstate.teardown_exact(following)
        except (UserError, GraderError, Unusable) as error:
            pytest.exit(str(error), pytest.ExitCode.USAGE_ERROR)
        problems = started.states.execution.problems
        for report in attempt.reports:
            if report.failed and problems:
                lines = [f"cell {each.frames[0].cell_name}: {each.message}" for each in problems]
                report.sections.append(("Errors in the notebook", "\n".join(lines)))
            item.ihook.pytest_runtest_logreport(report=report)
        item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)

    def _start(self, folder: Path) -> _Started:
        """Run the notebook. With no calibration, it gets every file and every permission."""
        config = self._session.config
        assignment = Course.find(folder).assignment(folder.name)
        path = config.getoption("submission")
        sandbox = self._stack.enter_context(contextlib.closing(Sandbox()))
        confined = bool(path) and not config.getoption("no_sandbox")
        sandbox.prepare(assignment.master.libraries, assignment.secrets, confined)
        items = [item for item in self._session.items if item.path.is_relative_to(folder)]
        cases = {
            marked.item: PytestCase(marked, assignment.settings.seed, lambda _, run: run())
            for marked in read_markers([i for i in items if i.get_closest_marker("question")])
        }
        questions = by_question(assignment.master, list(cases.values()), [])
        files = CourseFiles(assignment, sandbox, {})
        budget = Budget(assignment.limits) if path else Budget.ample()
        calibration = Calibration(budget, first_plans(questions), frozenset(files.withheld))
        runner = replace(calibration.runner(sandbox, files, questions), is_calibrating=not path)
        self._stack.callback(runner.reference.close)
        directory = config.invocation_params.dir
        work = _read(directory / path, assignment) if path else solution_of(assignment)
        return _Started(runner, cases, self._stack.enter_context(runner.start(work, questions)))


def _read(path: Path, assignment: Assignment) -> selection.Submission:
    delivery, *others = discover([path], assignment.signature)
    if others:
        raise UserError(f"{path} holds several students' work. Give --submission one of them.")
    return selection.choose(selection.unpack(delivery), assignment.signature)
