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
from autograder.judge import hints
from autograder.judge.budget import Budget
from autograder.judge.examiner import Examiner, Trial
from autograder.judge.explain import explain
from autograder.judge.job import GradingRequest
from autograder.judge.line import Line
from autograder.judge.marks import Case, read_cases
from autograder.judge.otter_cases import Check, doubts
from autograder.judge.party import MissingName
from autograder.judge.questions import Question, by_question, rubric
from autograder.judge.run import Run
from autograder.judge.session import Session
from autograder.judge.stand_in import stand_ins
from autograder.results import Failure, Result, Status, TestResult, TestSpec, printable
from autograder.sandbox.client import Sandbox
from autograder.submissions.selection import Submission


class Grader:
    def __init__(self, assignment: Assignment, sandbox: Sandbox, session: Session) -> None:
        self._assignment, self._session = assignment, session
        master, cases = assignment.master, read_cases(session.items)
        checks = [Check(case, master) for case in otter_api.cases(master, assignment.data)]
        aliases = {check.case.check: check.test.question for check in checks}
        _ = sandbox.root  # a machine that cannot confine is refused here
        self._examiner = Examiner(assignment, sandbox, cases, aliases)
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
        try:
            if task.purpose == "draw":
                with self._examiner.run(task.submission, [], purpose="draw") as run:
                    return Result(Status.GRADED, problems=run.problems, figures=run.figures)
            return self._grade(task, questions)
        except Exception as error:
            reason = str(error) if isinstance(error, GraderError) else repr(error)
            return Result(Status.GRADER_ERROR, printable(reason))

    def _grade(self, task: GradingRequest, questions: dict[str, Question]) -> Result:
        submission, purpose = task.submission, task.purpose
        trials: dict[str, list[Trial]] = {}
        checked: dict[str, list[TestResult]] = {}
        reads = {name: read for name, each in questions.items() if (read := each.reads)}
        with self._examiner.run(submission, list(questions), purpose=purpose, reads=reads) as run:
            for name, question in questions.items():
                trials[name] = self._try_cases(question, run)
                checked[name] = [self._check(check, run) for check in question.checks]
                run.finish(name)
        verdicts = {name: self._verdicts(questions[name], trials[name]) for name in questions}
        wrong = {n for n in questions if any(v.failure for v in (*verdicts[n], *checked[n]))}
        excused: dict[frozenset[str], list[Question]] = defaultdict(list)
        for name, question in questions.items():
            if question.builds_on & wrong and any(map(_is_attempted_failure, trials[name])):
                excused[frozenset(question.builds_on & wrong)].append(question)
        for names, group in excused.items():
            verdicts |= self._with_stand_ins(submission, names, group, verdicts)
        ordered = tuple(verdict for n in questions for verdict in (*verdicts[n], *checked[n]))
        problems = run.problems
        if not self._assignment.master.solution:
            checks = [check for question in questions.values() for check in question.checks]
            problems += tuple(islice(doubts(checks, submission.notebook), 10))
        result = Result(Status.GRADED, "", ordered, problems, tuple(run.notes))
        return replace(result, status=Status.REVIEW) if result.fatal_problems else result

    def _with_stand_ins(
        self,
        submission: Submission,
        names: frozenset[str],
        questions: list[Question],
        first: dict[str, list[TestResult]],
    ) -> dict[str, list[TestResult]]:
        """One mistake costs once: run the notebook again, with the solution's `names` in it."""
        assert self._examiner.budget
        seconds = self._examiner.budget.notebook.seconds
        second = {}
        with (
            stand_ins(self._examiner.reference(), names, seconds) as functions,
            self._examiner.run(submission, [each.name for each in questions], functions) as run,
        ):
            for question in questions:
                again = self._verdicts(question, self._try_cases(question, run))
                run.finish(question.name)
                # One run or the other counts. The best of each would reward errors that cancel.
                if functions.used and _points(again) >= _points(first[question.name]):
                    second[question.name] = [_excuse(each, functions.used) for each in again]
        return second

    def _try_cases(self, question: Question, run: Run, line: Line | None = None) -> list[Trial]:
        examiner, trials = self._examiner, []
        for index, case in enumerate(question.cases, 1):
            # Naming the session as what follows keeps its fixtures for the next student.
            rest: list[Any] = [*(each.item for each in question.cases[index:]), case.item.session]
            protocol = partial(examiner.try_case, case, run, rest[0])
            if line:
                protocol = partial(examiner.try_once, case, run, rest[0], lambda: line)
            trials.append(self._session.run(case.item, protocol))
        return trials

    def _try_mistake(self, mistake: AnswerVariant) -> list[Trial]:
        run = self._examiner.reference()
        line = run.copy(mistake.question).fork()
        with line.channel:
            line.ask("define", mistake.source)
            return self._try_cases(self._questions[mistake.question], run, line)

    def _check(self, check: Check, run: Run) -> TestResult:
        failure = self._examiner.try_check(check, run).failure
        return TestResult(
            check.test, failure, "" if failure else printable(check.case.success_message)
        )

    def _verdicts(self, question: Question, trials: list[Trial]) -> list[TestResult]:
        verdicts = [_verdict(*each) for each in zip(question.cases, trials, strict=True)]
        listed = self._hints.listed(question.name, trials)
        name, hint = (listed.name, listed.hint) if listed else ("", "")
        return [
            replace(v, failure=replace(v.failure, hint=hint or hints.slip(t), mistake=name))
            if v.failure
            else v
            for v, t in zip(verdicts, trials, strict=True)
        ]

    def _prove(self) -> list[str]:
        """A test that the solution fails would mark down everyone, so grading does not start.

        Returns the modules that were imported on the way, which students will need too.
        """
        imported: dict[str, None] = {}
        examiner, limits = self._examiner, self._assignment.limits
        if not (solution := self._assignment.master.solution):
            examiner.budget = Budget(limits)
            packages = likely_imports(self._assignment.master, self._assignment.data)
            return [module for names in packages for module in examiner.try_imports(names)]
        with (
            contextlib.closing(examiner),
            examiner.rehearsal(solution, list(self._questions)) as run,
        ):
            for name, question in self._questions.items():
                trials = self._try_cases(question, run)
                question.learnt[:] = [trial.student.reads for trial in trials]
                tried = zip(question.cases, trials, strict=True)
                question.cases[:] = [case for case, trial in tried if _counts(case, trial)]
                for check in question.checks:
                    if failure := examiner.try_check(check, run).failure:
                        raise _refusal(check.test, _stale(failure), run)
                imported |= dict.fromkeys(run.imported())
                run.finish(name)
        examiner.budget = Budget(limits, run.seconds, run.peak_memory, examiner.test_seconds)
        return list(imported)


def _verdict(case: Case, trial: Trial) -> TestResult:
    if fault := trial.student.fault or trial.reference.fault:
        raise fault
    if trial.passed:
        return TestResult(case.test, None)
    if trial.error is None or isinstance(trial.error, GraderError) or not trial.student.uses:
        raise GraderError(f"{case.test.id} failed by itself: {trial.error!r}")
    return TestResult(case.test, explain(trial.error, trial.student, trial.comparison))


def _is_attempted_failure(trial: Trial) -> bool:
    return not trial.passed and not (isinstance(trial.error, MissingName) and trial.error.is_stub)


def _points(verdicts: list[TestResult]) -> float:
    return sum(each.test.points for each in verdicts if not each.failure)


def _excuse(verdict: TestResult, names: set[str]) -> TestResult:
    which = " and ".join(f"`{name}`" for name in sorted(names))
    remark = f"Tried with the solution's {which} in place of yours, so that a mistake costs once."
    return replace(verdict, remark=remark)


def _counts(case: Case, trial: Trial) -> bool:
    """Of the solution's try. A test that it skips is left out for everyone."""
    is_skipped = isinstance(trial.error, pytest.skip.Exception | pytest.xfail.Exception)
    if trial.passed or is_skipped or case.item.get_closest_marker("xfail"):
        return trial.passed
    why = "".join(traceback.format_exception_only(trial.error))
    raise _refusal(case.test, f"{why}For more, run: pytest {case.item.path}", trial.student.run)


def _stale(failure: Failure) -> str:
    rows = ("Case", failure.call), ("Got", failure.got), ("Expected", failure.expected)
    advice = "Correct that case in the master, or give autograder.zip to grade with it as it is."
    return "\n".join([failure.message, *(f"{name}: {text}" for name, text in rows if text), advice])


def _refusal(test: TestSpec, why: str, run: Run) -> UserError:
    cells = [f"\nIts cell {problem.frames[0].cell}: {problem.message}" for problem in run.problems]
    return UserError(f"The reference fails {test.id}, so nobody was graded.\n{why}{''.join(cells)}")
