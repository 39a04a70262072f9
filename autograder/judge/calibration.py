"""Runs every test on the solution before any student, and learns from it how to run them.

A test that the solution fails would mark everyone down, so then grading does not start.
"""

import contextlib
import re
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from autograder.course.requirements import likely_imports
from autograder.errors import UserError
from autograder.judge.attempt import TestAttempt
from autograder.judge.budget import Budget
from autograder.judge.execution.nbgrader_cells import HIDDEN_TESTS
from autograder.judge.execution.spec import CourseFiles
from autograder.judge.execution.states import QuestionStates
from autograder.judge.formats.base import Test, TestPlan
from autograder.judge.reference import Reference, solution_of
from autograder.judge.runner import TestRunner
from autograder.notebook import Cell, Notebook
from autograder.results import Problem
from autograder.sandbox.client import Sandbox
from autograder.sandbox.protocol.message import Message
from autograder.submissions.selection import Submission

Questions = Mapping[str, Sequence[Test]]

_MAX_FILES_TO_TRY = 16  # a test that needs a withheld file is tried without each of so many
_IMPORT = re.compile(r"(import|from) ")
_IMPORT_ERROR = re.compile(r"(Import|ModuleNotFound)Error")


@dataclass(frozen=True)
class Calibration:
    budget: Budget
    plans: dict[str, TestPlan]  # by id; a test that the solution skips has none
    secrets: frozenset[str] = frozenset()  # the withheld files that the solution's cells need
    memory: dict[bytes, Message] = field(default_factory=dict)  # the reference's replies
    imported: list[str] = field(default_factory=list)  # modules that students will need too

    def runner(self, sandbox: Sandbox, files: CourseFiles, questions: Questions) -> TestRunner:
        tests = [test for own in questions.values() for test in own]
        reference = Reference(files, sandbox, list(questions), self.secrets, self.memory)
        return TestRunner(sandbox, files, reference, tests, self.budget, self.plans, self.secrets)


class _SolutionFails(UserError):
    pass


class _Disturbed(Exception):
    """The solution failed a test in a state that other questions' tests had used."""


def calibrate(sandbox: Sandbox, files: CourseFiles, questions: Questions) -> Calibration:
    if not files.assignment.master.solution:
        return _without_solution(sandbox, files, questions)
    *fewer, most = _secrets_to_try(files)
    for secrets in fewer:
        with contextlib.suppress(_SolutionFails):
            return _on_solution(sandbox, files, questions, secrets)
    try:
        return _on_solution(sandbox, files, questions, most)
    except _SolutionFails as error:
        why = str(error)
    is_hidden = (test.spec.hidden for own in questions.values() for test in own)
    if files.assignment.master.layout and any(is_hidden):
        with contextlib.suppress(_SolutionFails):  # its cells may need what hidden test cells do
            return _on_solution(sandbox, files, questions, most | {HIDDEN_TESTS})
    raise UserError(why)


def first_plans(questions: Questions) -> dict[str, TestPlan]:
    return {test.spec.id: test.plans()[0] for own in questions.values() for test in own}


def _without_solution(sandbox: Sandbox, files: CourseFiles, questions: Questions) -> Calibration:
    """The tests' text decides how they run. The likely packages are imported to see what loads."""
    assignment, imported = files.assignment, []
    runner = Calibration(Budget.ample(), {}).runner(sandbox, files, {})
    for names in likely_imports(assignment.master, assignment.data):
        cells = tuple(Cell(n, "code", f"import {name}") for n, name in enumerate(names, 1))
        with runner.start(Submission(Notebook(cells), {}), {}) as states:
            imported += states.imported()
    return Calibration(Budget(assignment.limits), first_plans(questions), imported=imported)


def _secrets_to_try(files: CourseFiles) -> list[frozenset[str]]:
    """The withheld files to give the solution's cells: none, those that it names, or all."""
    code = "\n".join(solution_of(files.assignment).notebook.sources)
    named = [name for name in files.withheld if _is_named(name, code)]
    return list(dict.fromkeys(map(frozenset, ([], named, files.withheld))))


def _is_named(file: str, text: str) -> bool:
    path = PurePosixPath(file)
    name = path.stem if path.suffix == ".py" else path.name
    return bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text))


def _on_solution(
    sandbox: Sandbox, files: CourseFiles, questions: Questions, secrets: frozenset[str]
) -> Calibration:
    try:
        return _measure(sandbox, files, questions, secrets, in_passing=True)
    except _Disturbed:
        return _measure(sandbox, files, questions, secrets, in_passing=False)


def _measure(
    sandbox: Sandbox,
    files: CourseFiles,
    questions: Questions,
    secrets: frozenset[str],
    *,
    in_passing: bool,
) -> Calibration:
    unknown = {id: replace(plan, reads=None) for id, plan in first_plans(questions).items()}
    calibration = Calibration(Budget.ample(), unknown, secrets)
    runner = calibration.runner(sandbox, files, questions)
    runner = replace(runner, is_calibrating=True, tests_in_passing=in_passing)
    plans, seconds, imported = {}, {}, dict[str, None]()
    failures: list[str] = []
    with contextlib.closing(runner.reference), _start_solution(runner, questions) as states:
        errors = "\n".join(problem.message for problem in states.execution.problems)
        if any(_is_named(name, errors) for name in files.withheld.keys() - secrets):
            raise _SolutionFails
        _check_imports(states.execution.problems)
        for question, tests in questions.items():
            for test in tests:
                started = time.process_time()
                try:
                    passed = _find_plan(runner, test, states)
                except _SolutionFails as error:
                    if test.unproved_plan and not _IMPORT_ERROR.search(str(error)):
                        plans[test.spec.id] = test.unproved_plan
                    else:
                        failures.append(str(error))
                    continue
                if passed:
                    plans[test.spec.id] = _learn(*passed)
                    in_judge = time.process_time() - started
                    seconds[test.spec.id] = passed[1].student.quota.cpu + in_judge
            for test in tests:
                test.finish()
            imported |= dict.fromkeys(states.imported())
            states.finish(question)
    execution = states.execution
    if failures:
        cells = [
            f"Its cell {each.frames[0].cell_name}: {each.message}" for each in execution.problems
        ]
        raise _SolutionFails("\n".join([*failures, *cells]))
    budget = Budget(files.assignment.limits, execution.seconds, execution.peak_memory, seconds)
    return replace(calibration, budget=budget, plans=plans, imported=list(imported))


def _check_imports(problems: Sequence[Problem]) -> None:
    """Stop even if every test would pass: students' answers may need what the solution's do not."""
    for problem in problems:
        place, message = problem.frames[0], problem.message
        is_import = _IMPORT.match(place.code) or _IMPORT_ERROR.match(message)
        if is_import and "google.colab" not in place.code:  # which only Colab has
            raise _SolutionFails(
                "An import fails in the solution, so nobody was graded.\n"
                f"Its cell {place.cell_name}, `{place.code}`: {message}\n"
                f"This is {sys.executable}. Install a version that works there, or list one in the "
                "assignment's requirements and run `autograder env`, or remove the import."
            )


def _start_solution(runner: TestRunner, questions: Questions) -> contextlib.closing[QuestionStates]:
    """Run the solution in a student's place and, if a test wants it, as the reference too."""
    with ThreadPoolExecutor(1) as pool:
        if any(test.uses_reference for test in runner.tests):
            pool.submit(runner.reference.states)  # if it fails, it will again when a test asks
        return runner.start(solution_of(runner.files.assignment), questions)


def _find_plan(
    runner: TestRunner, test: Test, states: QuestionStates
) -> tuple[TestPlan, TestAttempt] | None:
    """The first plan under which the solution passes, or None if it skips the test."""
    for plan in _plans(test, runner):
        attempt = runner.attempt_as(test, plan, states)
        if attempt.passed:
            return _with_fewest_files(runner, test, plan, states), attempt
        if states.start_afresh(test.spec.question):
            raise _Disturbed
        if not (why := test.refusal(attempt)):
            return None
    raise _SolutionFails(f"The reference fails {test.spec.id}, so nobody was graded.\n{why}")


def _plans(test: Test, runner: TestRunner) -> Iterator[TestPlan]:
    others = frozenset(runner.files.withheld) - runner.secrets
    for plan in test.plans():
        yield plan
        if others:
            yield replace(plan, files=others)


def _with_fewest_files(
    runner: TestRunner, test: Test, plan: TestPlan, states: QuestionStates
) -> TestPlan:
    for name in sorted(plan.files) if 1 < len(plan.files) <= _MAX_FILES_TO_TRY else ():
        fewer = replace(plan, files=plan.files - {name})
        if runner.attempt_as(test, fewer, states).passed:
            plan = fewer
    return plan


def _learn(plan: TestPlan, attempt: TestAttempt) -> TestPlan:
    student = attempt.student
    reads = None if student.reads is None else frozenset(student.reads).union(plan.reads or ())
    permissions = frozenset(student.permissions_used)
    return replace(
        plan,
        permissions=permissions,
        reads=reads,
        needs_prints=attempt.needs_prints,
        reading=attempt.reading,
        solution_cpu=attempt.cpu_seconds,
        answers=tuple(student.answers),
    )
