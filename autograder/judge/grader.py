"""Turns a submission into its result."""

import functools
import tempfile
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from autograder.course.assignment import Assignment
from autograder.course.formats.otter import api as otter_api
from autograder.course.variants import answer_variants
from autograder.errors import GraderError
from autograder.files import write_whole
from autograder.judge.attempt import TestAttempt
from autograder.judge.autotests import handed_out, with_autotests
from autograder.judge.calibration import Calibration, Questions
from autograder.judge.execution.connection import Substitutes
from autograder.judge.execution.nbgrader_cells import HIDDEN_TESTS
from autograder.judge.execution.notebook import NotebookExecution
from autograder.judge.execution.spec import CourseFiles
from autograder.judge.execution.states import QuestionStates
from autograder.judge.execution.substitutes import substitutes
from autograder.judge.feedback import disclosure
from autograder.judge.feedback.hints import Hints
from autograder.judge.formats.base import Test
from autograder.judge.formats.nbgrader_case import cell_tests
from autograder.judge.formats.otter_case import OtterCase, doubts
from autograder.judge.formats.pytest_case import PytestCase
from autograder.judge.formats.pytest_marker import read_markers
from autograder.judge.formats.pytest_session import Session
from autograder.judge.job import GradingRequest
from autograder.judge.objects.errors import MissingName, Stopped
from autograder.judge.prerequisites import defined_by, prerequisites
from autograder.judge.questions import builds_on, by_question, point_scheme
from autograder.judge.runner import TestRunner
from autograder.judge.verdicts import verdicts_of
from autograder.judge.witness import with_contradictions
from autograder.results import Failure, Problem, Result, Status, TestResult, printable
from autograder.sandbox.client import Sandbox
from autograder.sandbox.process import FOLDER

Attempts = dict[Test, TestAttempt]

_MAX_DOUBTS = 10
_REPLAYED = "is hidden, and the solution's later cells need what hidden tests do to its state"


class TestSuite:
    """An assignment's tests, loaded but not yet calibrated."""

    def __init__(self, assignment: Assignment, sandbox: Sandbox, session: Session) -> None:
        assignment = with_autotests(assignment, sandbox)
        master, seed = assignment.master, assignment.settings.seed
        pytest_cases = [PytestCase(each, seed, session.run) for each in read_markers(session.items)]
        folder = functools.cache(lambda: _private_copy(assignment.data, sandbox))
        read = otter_api.cases(master, assignment.data)
        self.otter_cases = [OtterCase(case, assignment, folder) for case in read]
        aliases = {case.check_name: case.spec.question for case in self.otter_cases}
        _ = sandbox.root  # a machine that cannot confine is refused here
        self.files = CourseFiles(assignment, sandbox, aliases)
        self.cells, public = cell_tests(assignment, folder)
        public += [case for case in self.otter_cases if not case.spec.hidden]
        self.questions = by_question(master, pytest_cases, [*self.otter_cases, *self.cells])
        self.public = by_question(master, [], public)


class Grader:
    def __init__(self, suite: TestSuite, sandbox: Sandbox, calibration: Calibration) -> None:
        self._suite, self._assignment = suite, suite.files.assignment
        assignment, plans = self._assignment, calibration.plans
        kept = {q: [t for t in own if t.spec.id in plans] for q, own in suite.questions.items()}
        self._questions = {question: tests for question, tests in kept.items() if tests}
        inside = [(id, plan.inside) for id, plan in plans.items() if plan.inside]
        if HIDDEN_TESTS in calibration.secrets:
            hidden = [test.spec.id for test in suite.cells if test.spec.hidden]
            inside = list((dict.fromkeys(hidden, _REPLAYED) | dict(inside)).items())
        scheme = point_scheme(assignment, self._questions)
        self.scheme = replace(
            scheme,
            inside=tuple(inside),
            unproved=tuple(id for id, plan in plans.items() if not plan.is_proved),
            autotests=handed_out(assignment.master),
        )
        # A public case that earns nothing is not calibrated, since it is run only as a check.
        public = {test.spec.id: test.plans()[0] for own in suite.public.values() for test in own}
        runner = calibration.runner(sandbox, suite.files, self._questions)
        self._runner = replace(runner, plans=public | plans, preloads=True)
        self._prerequisites = functools.cache(
            lambda name: prerequisites(assignment.master, name, builds_on(suite.questions[name]))
        )
        self._hints = Hints(answer_variants(assignment, "mistakes"), str(assignment.tests.parent))

    def grade(self, request: GradingRequest) -> Result:
        questions = self._suite.public if request.purpose == "check" else self._questions
        questions = {n: tests for n, tests in questions.items() if request.question in (None, n)}
        budget = self._runner.budget.with_time(request.seconds, request.min_seconds)
        budget = replace(budget, spare_seconds=request.spare_seconds)
        runner = replace(self._runner, budget=budget, purpose=request.purpose)
        try:
            if request.purpose == "draw":
                execution, _ = _attempt_all(runner, request, {})
                return Result(Status.GRADED, problems=execution.problems, figures=execution.figures)
            if request.purpose == "screen":
                return _screen(runner, request, questions)
            return self._grade(runner, request, questions)
        except Exception as error:
            reason = str(error) if isinstance(error, GraderError) else repr(error)
            return Result(Status.GRADER_ERROR, printable(reason))

    def _grade(self, runner: TestRunner, request: GradingRequest, questions: Questions) -> Result:
        execution, attempts = _attempt_all(runner, request, questions)
        verdicts = self._verdicts(runner, request, questions, attempts)
        for names, group in self._excusable(questions, attempts).items():
            verdicts |= self._with_substitutes(runner, request, dict(names), group, verdicts)
        ordered = tuple(verdict for name in questions for verdict in verdicts[name])
        problems = self._problems(execution, attempts)
        result = Result(Status.GRADED, "", ordered, problems, tuple(execution.notes))
        result = with_contradictions(result, execution)
        return replace(result, status=Status.REVIEW) if result.problems_to_review else result

    def _excusable(
        self, questions: Questions, attempts: Attempts
    ) -> Mapping[frozenset[tuple[str, str]], Questions]:
        """Group the failed questions by the wrong answers they use: each name and its question."""
        wrong = {test.spec.question for test in attempts if not attempts[test].passed}
        groups: dict[frozenset[tuple[str, str]], dict[str, Sequence[Test]]] = defaultdict(dict)
        for question, tests in questions.items() if len(wrong) > 1 else ():
            if any(_is_attempted_failure(attempts[test]) for test in tests):
                needed = self._prerequisites(question).items()
                if causes := frozenset((name, other) for name, other in needed if other in wrong):
                    groups[causes][question] = tests
        return groups

    def _with_substitutes(
        self,
        runner: TestRunner,
        request: GradingRequest,
        names: Mapping[str, str],
        questions: Questions,
        first: Mapping[str, list[TestResult]],
    ) -> dict[str, list[TestResult]]:
        """Run the notebook again with the solution's `names` in it: a mistake costs once."""
        seconds = runner.budget.notebook.seconds
        with substitutes(runner.reference.copy, names, seconds) as given:
            execution, attempts = _attempt_all(runner, request, questions, given)
            second = self._verdicts(runner, request, questions, attempts, given)
        # One run or the other counts. The best of each test would reward errors that cancel.
        return {
            question: [_excuse(verdict, given.used) for verdict in verdicts]
            for question, verdicts in second.items()
            if given.used
            and _points(verdicts) > _points(first[question])
            and self._is_answered(question, execution)
        }

    def _is_answered(self, question: str, execution: NotebookExecution) -> bool:
        """Whether the notebook has an answer of its own. Substitutes alone must earn nothing."""
        names = defined_by(self._assignment.master, question)
        return not names or not names.isdisjoint(execution.names)

    def _verdicts(
        self,
        runner: TestRunner,
        request: GradingRequest,
        questions: Questions,
        attempts: Attempts,
        given: Substitutes | None = None,
    ) -> dict[str, list[TestResult]]:
        attempts = attempts | _without_secrets(runner, request, attempts, given)
        return {
            name: verdicts_of({test: attempts[test] for test in tests}, runner, self._hints)
            for name, tests in questions.items()
        }

    def _problems(self, execution: NotebookExecution, attempts: Attempts) -> tuple[Problem, ...]:
        """The notebook's problems. With no solution, flag those that may be the grader's doing."""
        if self._assignment.master.solution:
            return execution.problems
        withheld = {Path(name).name for name in self._suite.files.withheld}
        problems = [
            replace(problem, fatal=True) if _misses_file(problem, withheld) else problem
            for problem in execution.problems
        ]
        cases = [test for test in attempts if isinstance(test, OtterCase)]
        return *problems, *islice(doubts(cases, execution.notebook), _MAX_DOUBTS)


def _screen(runner: TestRunner, request: GradingRequest, questions: Questions) -> Result:
    """Return a result that holds only the first failure that costs points, with no feedback."""
    runner = replace(runner, budget=replace(runner.budget, spare_seconds=0.5))
    with runner.start(request.submission, questions) as states:
        for test in (test for own in questions.values() for test in own if test.spec.points):
            has_passed = runner.attempt(test, states).passed
            test.finish()
            if not has_passed:
                return Result(Status.GRADED, verdicts=(TestResult(test.spec, Failure("")),))
    return Result(Status.GRADED)


def _attempt_all(
    runner: TestRunner,
    request: GradingRequest,
    questions: Questions,
    given: Substitutes | None = None,
    *,
    may_pause: bool = True,
) -> tuple[NotebookExecution, Attempts]:
    attempts: Attempts = {}
    runner = replace(runner, tests_in_passing=True, may_pause=may_pause)
    with runner.start(request.submission, questions, given) as states:
        for question, tests in questions.items():
            own = _attempt_question(runner, tests, states, request.variant)
            has_failed = not all(each.passed for each in own.values())
            if has_failed and states.is_unfinished:
                break
            if has_failed and states.start_afresh(question):
                own = _attempt_question(runner, tests, states, request.variant)
            attempts |= own
            states.finish(question)
        else:
            if states.run_to_end():
                return states.execution, attempts
    # The passes stand. What went wrong must come from a run that has met no test.
    rest = {name: tests for name, tests in questions.items() if tests[0] not in attempts}
    execution, more = _attempt_all(runner, request, rest, given, may_pause=False)
    return execution, attempts | more


def _attempt_question(
    runner: TestRunner, tests: Sequence[Test], states: QuestionStates, variant: int
) -> Attempts:
    attempts = {test: runner.attempt(test, states, variant) for test in tests}
    _count_prints(attempts, runner)
    for test in tests:
        test.finish()
    return attempts


def _count_prints(attempts: Attempts, runner: TestRunner) -> None:
    """If one question's cases expect anything to be printed, fail those that print too much."""
    plans = [runner.plans[test.spec.id] for test in attempts]
    if any(p.needs_prints for p in plans) or any(a.needs_prints for a in attempts.values()):
        for attempt in attempts.values():
            if attempt.passed and attempt.stray_prints:
                attempt.passed, attempt.error = False, attempt.stray_prints


def _without_secrets(
    runner: TestRunner, request: GradingRequest, attempts: Attempts, given: Substitutes | None
) -> Attempts:
    """Repeat the failures that followed a secret in a run that meets none, so they can be shown."""
    open_tests = [t for t in attempts if not disclosure.has_secret(attempts[t], runner.show(t))]
    spoilt = [test for test in open_tests if _is_worth_repeating(attempts[test])]
    if not spoilt:
        return {}
    names = dict.fromkeys(test.spec.question for test in spoilt)
    questions = {
        name: [test for test in open_tests if test.spec.question == name] for name in names
    }
    _, again = _attempt_all(runner, request, questions, given)
    return {test: again[test] for test in spoilt if not again[test].passed}


def _is_worth_repeating(attempt: TestAttempt) -> bool:
    """Whether it failed after a secret, in a way that takes the notebook's own text to explain."""
    if attempt.passed or not attempt.follows_secret or attempt.execution.spec.has_secret_files:
        return False
    if isinstance(attempt.error, Stopped):
        return attempt.error.quotes_notebook
    return not isinstance(attempt.error, MissingName)


def _private_copy(data: Mapping[str, bytes], sandbox: Sandbox) -> Path:
    """A folder that holds the data, and that no notebook can read."""
    folder = Path(tempfile.mkdtemp(dir=sandbox.root), FOLDER)
    folder.mkdir()
    for name, content in data.items():
        write_whole(folder / name, content)
    return folder


def _misses_file(problem: Problem, names: set[str]) -> bool:
    is_missing = problem.message.startswith("FileNotFoundError")
    return is_missing and any(name in problem.message for name in names)


def _is_attempted_failure(attempt: TestAttempt) -> bool:
    is_stub = isinstance(attempt.error, MissingName) and attempt.error.is_stub
    return not attempt.passed and not is_stub


def _points(verdicts: list[TestResult]) -> float:
    return sum(each.test.points * each.share for each in verdicts)


def _excuse(verdict: TestResult, names: set[str]) -> TestResult:
    which = " and ".join(f"`{name}`" for name in sorted(names))
    remark = f"Tried with the solution's {which} in place of yours, so that a mistake costs once."
    return replace(verdict, remark=remark)
