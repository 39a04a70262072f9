"""From a submission to its result, once the tests have been proved on the solution."""

import contextlib
import traceback
from collections import defaultdict
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import pytest

from autograder.course.assignment import Assignment
from autograder.course.formats.otter import api as otter_api
from autograder.course.requirements import likely_imports
from autograder.course.variants import AnswerVariant, answer_variants
from autograder.errors import GraderError, UserError
from autograder.judge.budget import Budget
from autograder.judge.execution.connection import Connection
from autograder.judge.execution.notebook import NotebookExecution
from autograder.judge.execution.substitutes import substitutes
from autograder.judge.feedback import hints
from autograder.judge.feedback.explain import explain
from autograder.judge.formats.otter_case import PreparedOtterCase, doubts
from autograder.judge.formats.pytest_marker import PytestCase, read_cases
from autograder.judge.formats.pytest_session import Session
from autograder.judge.job import GradingRequest
from autograder.judge.objects.clients import MissingName
from autograder.judge.questions import Question, by_question, rubric
from autograder.judge.runner import TestAttempt, TestRunner
from autograder.results import Failure, Result, Status, TestResult, TestSpec, printable
from autograder.sandbox.client import Sandbox
from autograder.submissions.selection import Submission


class Grader:
    def __init__(self, assignment: Assignment, sandbox: Sandbox, session: Session) -> None:
        self._assignment, self._session = assignment, session
        master, cases = assignment.master, read_cases(session.items)
        checks = [
            PreparedOtterCase(case, master) for case in otter_api.cases(master, assignment.data)
        ]
        aliases = {check.case.check: check.test.question for check in checks}
        _ = sandbox.root  # a machine that cannot confine is refused here
        self._runner = TestRunner(assignment, sandbox, cases, aliases)
        self._hints = hints.Hints(
            answer_variants(assignment, "mistakes"), str(assignment.tests.parent), self._try_mistake
        )
        self._questions = by_question(master, cases, checks)
        self._public = by_question(master, [], [each for each in checks if not each.test.hidden])
        sandbox.warm(self._prove())
        self.rubric = rubric(assignment, self._questions)

    def grade(self, task: GradingRequest) -> Result:
        questions = self._public if task.purpose == "check" else self._questions
        questions = {n: each for n, each in questions.items() if task.question in (None, n)}
        usual = self._runner.budget
        assert usual
        self._runner.budget = usual.with_time(task.seconds, task.min_seconds)
        try:
            if task.purpose == "draw":
                with self._runner.run(task.submission, [], purpose="draw") as run:
                    return Result(Status.GRADED, problems=run.problems, figures=run.figures)
            return self._grade(task, questions)
        except Exception as error:
            reason = str(error) if isinstance(error, GraderError) else repr(error)
            return Result(Status.GRADER_ERROR, printable(reason))
        finally:
            self._runner.budget = usual

    def _grade(self, task: GradingRequest, questions: dict[str, Question]) -> Result:
        submission, purpose = task.submission, task.purpose
        attempts: dict[str, list[TestAttempt]] = {}
        checked: dict[str, list[TestResult]] = {}
        reads = {name: read for name, each in questions.items() if (read := each.reads)}
        with self._runner.run(submission, list(questions), purpose=purpose, reads=reads) as run:
            for name, question in questions.items():
                attempts[name] = self._try_cases(question, run)
                checked[name] = [self._check(check, run) for check in question.checks]
                run.finish(name)
        verdicts = {name: self._verdicts(questions[name], attempts[name]) for name in questions}
        wrong = {n for n in questions if any(v.failure for v in (*verdicts[n], *checked[n]))}
        excused: dict[frozenset[str], list[Question]] = defaultdict(list)
        for name, question in questions.items():
            if question.builds_on & wrong and any(map(_is_attempted_failure, attempts[name])):
                excused[frozenset(question.builds_on & wrong)].append(question)
        for names, group in excused.items():
            verdicts |= self._with_substitutes(submission, names, group, verdicts)
        ordered = tuple(verdict for n in questions for verdict in (*verdicts[n], *checked[n]))
        problems = run.problems
        if not self._assignment.master.solution:
            checks = [check for question in questions.values() for check in question.checks]
            problems += tuple(islice(doubts(checks, submission.notebook), 10))
        result = Result(Status.GRADED, "", ordered, problems, tuple(run.notes))
        return replace(result, status=Status.REVIEW) if result.fatal_problems else result

    def _with_substitutes(
        self,
        submission: Submission,
        names: frozenset[str],
        questions: list[Question],
        first: dict[str, list[TestResult]],
    ) -> dict[str, list[TestResult]]:
        """One mistake costs once: run the notebook again, with the solution's `names` in it."""
        assert self._runner.budget
        seconds = self._runner.budget.notebook.seconds
        second = {}
        with (
            substitutes(self._runner.reference(), names, seconds) as functions,
            self._runner.run(submission, [each.name for each in questions], functions) as run,
        ):
            for question in questions:
                again = self._verdicts(question, self._try_cases(question, run))
                run.finish(question.name)
                # One run or the other counts. The best of each would reward errors that cancel.
                if functions.used and _points(again) >= _points(first[question.name]):
                    second[question.name] = [_excuse(each, functions.used) for each in again]
        return second

    def _try_cases(
        self, question: Question, run: NotebookExecution, line: Connection | None = None
    ) -> list[TestAttempt]:
        runner, attempts = self._runner, []
        for index, case in enumerate(question.cases, 1):
            # Naming the session as what follows keeps its fixtures for the next student.
            rest: list[Any] = [*(each.item for each in question.cases[index:]), case.item.session]
            protocol = partial(runner.try_case, case, run, rest[0])
            if line:
                protocol = partial(runner.try_once, case, run, rest[0], lambda: line)
            attempts.append(self._session.run(case.item, protocol))
        return attempts

    def _try_mistake(self, mistake: AnswerVariant) -> list[TestAttempt]:
        run = self._runner.reference()
        line = run.copy(mistake.question).fork()
        with line.channel:
            line.ask("define", mistake.source)
            return self._try_cases(self._questions[mistake.question], run, line)

    def _check(self, check: PreparedOtterCase, run: NotebookExecution) -> TestResult:
        failure = self._runner.try_check(check, run).failure
        return TestResult(
            check.test, failure, "" if failure else printable(check.case.success_message)
        )

    def _verdicts(self, question: Question, attempts: list[TestAttempt]) -> list[TestResult]:
        verdicts = [_verdict(*each) for each in zip(question.cases, attempts, strict=True)]
        listed = self._hints.listed(question.name, attempts)
        name, hint = (listed.name, listed.hint) if listed else ("", "")
        return [
            replace(v, failure=replace(v.failure, hint=hint or hints.generic_hint(t), mistake=name))
            if v.failure
            else v
            for v, t in zip(verdicts, attempts, strict=True)
        ]

    def _prove(self) -> list[str]:
        """A test that the solution fails would mark down everyone, so grading does not start.

        Returns the modules that were imported on the way, which students will need too.
        """
        imported: dict[str, None] = {}
        runner, limits = self._runner, self._assignment.limits
        if not (solution := self._assignment.master.solution):
            runner.budget = Budget(limits)
            packages = likely_imports(self._assignment.master, self._assignment.data)
            return [module for names in packages for module in runner.try_imports(names)]
        with (
            contextlib.closing(runner),
            runner.rehearsal(solution, list(self._questions)) as run,
        ):
            for name, question in self._questions.items():
                attempts = self._try_cases(question, run)
                question.learnt[:] = [attempt.student.reads for attempt in attempts]
                tried = zip(question.cases, attempts, strict=True)
                question.cases[:] = [case for case, attempt in tried if _counts(case, attempt)]
                for check in question.checks:
                    if failure := runner.try_check(check, run).failure:
                        raise _refusal(check.test, _stale(failure), run)
                imported |= dict.fromkeys(run.imported())
                run.finish(name)
        runner.budget = Budget(limits, run.seconds, run.peak_memory, runner.test_seconds)
        return list(imported)


def _verdict(case: PytestCase, attempt: TestAttempt) -> TestResult:
    if fault := attempt.student.fault or attempt.reference.fault:
        raise fault
    if attempt.passed:
        return TestResult(case.test, None)
    if attempt.error is None or isinstance(attempt.error, GraderError) or not attempt.student.uses:
        raise GraderError(f"{case.test.id} failed by itself: {attempt.error!r}")
    return TestResult(case.test, explain(attempt.error, attempt.student, attempt.comparison))


def _is_attempted_failure(attempt: TestAttempt) -> bool:
    return not attempt.passed and not (
        isinstance(attempt.error, MissingName) and attempt.error.is_stub
    )


def _points(verdicts: list[TestResult]) -> float:
    return sum(each.test.points for each in verdicts if not each.failure)


def _excuse(verdict: TestResult, names: set[str]) -> TestResult:
    which = " and ".join(f"`{name}`" for name in sorted(names))
    remark = f"Tried with the solution's {which} in place of yours, so that a mistake costs once."
    return replace(verdict, remark=remark)


def _counts(case: PytestCase, attempt: TestAttempt) -> bool:
    """Of the solution's try. A test that it skips is left out for everyone."""
    is_skipped = isinstance(attempt.error, pytest.skip.Exception | pytest.xfail.Exception)
    if attempt.passed or is_skipped or case.item.get_closest_marker("xfail"):
        return attempt.passed
    why = "".join(traceback.format_exception_only(attempt.error))
    raise _refusal(case.test, f"{why}For more, run: pytest {case.item.path}", attempt.student.run)


def _stale(failure: Failure) -> str:
    rows = ("Case", failure.call), ("Got", failure.got), ("Expected", failure.expected)
    advice = "Correct that case in the master, or give autograder.zip to grade with it as it is."
    return "\n".join([failure.message, *(f"{name}: {text}" for name, text in rows if text), advice])


def _refusal(test: TestSpec, why: str, run: NotebookExecution) -> UserError:
    cells = [f"\nIts cell {problem.frames[0].cell}: {problem.message}" for problem in run.problems]
    return UserError(f"The reference fails {test.id}, so nobody was graded.\n{why}{''.join(cells)}")
