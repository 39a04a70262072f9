"""One of nbgrader's test cells. It passes unless it raises, or ends in a lower score."""

import ast
import contextlib
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from autograder.course.assignment import Assignment
from autograder.course.config import Show
from autograder.course.formats.nbgrader.source import PlacedCell, Source
from autograder.course.formats.nbgrader.statements import Statement, statements, visible_statements
from autograder.judge.attempt import Reading, TestAttempt
from autograder.judge.formats import global_names
from autograder.judge.formats.base import Conditions, Test, TestPlan
from autograder.judge.formats.case import (
    BY_SOLUTION,
    Opening,
    blame_unwritten,
    explain,
    raised,
)
from autograder.judge.formats.case_outside import Outside
from autograder.judge.formats.nbgrader_namespace import Namespace, SharedNames
from autograder.judge.formats.nbgrader_prelude import Step, steps_of
from autograder.judge.formats.nbgrader_program import Program
from autograder.judge.objects.errors import PartialCredit
from autograder.judge.objects.show import show_inline
from autograder.judge.objects.synced import SyncedClient
from autograder.layout import Role
from autograder.results import Failure, TestSpec, printable
from autograder.sandbox.runtime.nbgrader_cells import as_result, evaluate

_GOT = "__got__"  # the left side of the comparison in the last `assert`
_NEEDS_REPLAY = "It needs a value that an earlier hidden test took before an answer changed it."


class FailedStatement(AssertionError):
    """Its `__cause__` is what the statement raised."""

    def __init__(self, statement: Statement, got: str = "") -> None:
        super().__init__("A statement of the test failed.")
        self.statement, self.got = statement, got


class CellTest(Test):
    def __init__(
        self,
        cell: PlacedCell,
        steps: Sequence[Step],
        assignment: Assignment,
        course_folder: Callable[[], Path],
        *,
        is_public: bool = False,
    ) -> None:
        """`steps` are its notebook's. A public one is only what students have of the cell."""
        given, written, self._label = cell
        self._file, self._is_public = given.cell.file, is_public
        body = visible_statements(written) if is_public else statements(written)
        earlier = [step for step in steps if step.cell < given.cell.number]
        seen = [step for step in earlier if not step.statement.is_hidden]
        self._usual = Program.of(body, seen if is_public else earlier, assignment, course_folder)
        self._after_hidden = self._usual  # for a notebook in which the hidden tests are replayed
        if any(each.is_hidden for each in self._usual.prelude):
            shown = [replace(s, statement=replace(s.statement, is_hidden=False)) for s in earlier]
            self._after_hidden = Program.of(body, shown, assignment, course_folder)
        self._bound_later = {n for s in steps[len(earlier) :] for n in s.uses.binds}
        self._shared = SharedNames.of(body, earlier)
        self.spec = TestSpec(
            f"{self._file}.ipynb::{written.grade_id}",
            self._label,
            _title(body, self._label),
            written.points or 0,
            hidden=any(each.is_hidden for each in body),
        )
        source = assignment.master
        assert isinstance(source, Source)
        answers = [source.cells[number - 1].written for number in given.answers]
        if not answers or not all(each.has_solution for each in answers):
            case = self._usual.case
            plan = TestPlan(case.placement.inside or case.placement.doubt, is_proved=False)
            self.unproved_plan = replace(plan, permissions=case.likely_permissions)

    def plans(self) -> list[TestPlan]:
        """The solution shows where it can run, and whether to write to stderr is to fail."""
        case = self._usual.case
        places = [TestPlan(case.placement.inside)]
        if not case.placement.inside:
            places = [TestPlan(reads=case.reads), TestPlan(case.placement.doubt or BY_SOLUTION)]
        if self._usual.writes_errors:
            places += [replace(plan, fails_on_stderr=False) for plan in places]
        return places

    def default_show(self, setting: Show | None) -> Show | None:
        """Unless all is to be shown, an attempt is a secret from its first hidden statement on."""
        return "all" if setting == "all" else None

    def run(self, conditions: Conditions) -> TestAttempt:
        execution, plan = conditions.execution, conditions.plan
        program = self._after_hidden if execution.spec.replays_hidden else self._usual
        with _own_copy(conditions) as conditions:
            student, attempt = program.case.new_attempt(conditions)
            unwritten: dict[str, bool] = {}
            try:
                opening = program.case.open(student, self._label)
                if not any(self._label in cell.checks for cell in execution.notebook.cells):
                    raise PartialCredit(f"{self._file}.ipynb was not handed in.", 0)
                if conditions.target.is_solution and program.needs_hidden_replay:
                    raise AssertionError(_NEEDS_REPLAY)
                unwritten = opening.unwritten
                if plan.inside:
                    result = self._run_inside(program, attempt, plan)
                else:
                    with self._outside(program, student, opening, attempt, plan) as run:
                        result = _run(program, run, attempt)
                if conditions.target.is_solution:
                    attempt.reading = _reading(result, self.spec.points)
                elif not self._is_public:
                    _score(result, self.spec.points, plan.reading)
            except KeyboardInterrupt:
                raise
            except BaseException as error:  # pytest's own failures are not an `Exception`
                attempt.error = error
        if unwritten and isinstance(attempt.error, FailedStatement):
            blame_unwritten(attempt, unwritten)
        # A missing name is looked for further down, unless it stands for something else there.
        student.undefined -= self._bound_later & program.case.scope.variables
        attempt.error = student.stopped or attempt.error
        attempt.passed = attempt.error is None
        return attempt

    def explain(self, attempt: TestAttempt, *, with_expected: bool) -> Failure:
        if not isinstance(error := attempt.error, FailedStatement):
            return explain(attempt)
        failure = raised(error.__cause__ or error, attempt.execution.notebook)
        return replace(failure, call=printable(error.statement.code), got=error.got)

    def refusal(self, attempt: TestAttempt) -> str:
        failure = self.explain(attempt, with_expected=True)
        cause = failure.problem.message if failure.problem else ""
        rows = ("Cause", cause), ("Statement", failure.call), ("Got", failure.got)
        return "\n".join([
            failure.message,
            *(f"{name}: {text}" for name, text in rows if text),
            "Correct that cell or its solution, or install what they need.",
        ])  # fmt: skip

    @contextlib.contextmanager
    def _outside(
        self,
        program: Program,
        student: SyncedClient,
        opening: Opening,
        attempt: TestAttempt,
        plan: TestPlan,
    ) -> Iterator[Callable[[Statement], object]]:
        case = program.case
        outside = Outside(student, self._label, case.source, case.placement)
        shared = self._shared if plan.is_proved else self._shared.without_solution()
        cells = (each for each in attempt.execution.notebook.code if each.file == self._file)
        functions = global_names.in_functions(each.source for each in cells)
        names = Namespace(student, self._label, functions, shared, case.scope.variables)
        names.update(display=lambda *_, **__: None)
        names.update(outside.names(case.scope, case.chosen(opening), case.folder))
        outside.with_builtins(names)

        def run(statement: Statement) -> object:
            is_secret = attempt.has_held_out_input
            names.begin_statement(is_own=statement in program.body, is_secret=is_secret)
            names.pop(_GOT, None)
            student.catch_up(self._label)
            try:
                return as_result(evaluate(_keeping_left_side(statement), names))
            except AssertionError as error:
                is_shown = _GOT in names and not attempt.has_held_out_input
                got = show_inline(names[_GOT]) if is_shown else ""
                raise FailedStatement(statement, got) from error

        with outside.running(case.folder, opening.options):
            yield run

    def _run_inside(self, program: Program, attempt: TestAttempt, plan: TestPlan) -> object:
        """The notebook has run the visible prelude, but may have changed a class that checks."""
        student, fails_on_stderr = attempt.student, plan.fails_on_stderr and program.writes_errors
        student.reads = None

        def run(statement: Statement) -> object:
            request = "test cell", statement.code, fails_on_stderr
            return as_result(student.request(self._label, *request))

        again = (s for s in program.prelude if s.is_hidden or isinstance(s.node, ast.ClassDef))
        return _run(replace(program, prelude=tuple(again)), run, attempt)


def cell_tests(
    assignment: Assignment, course_folder: Callable[[], Path]
) -> tuple[list[Test], list[Test]]:
    """Return an nbgrader assignment's tests, and the public checks that they contain."""
    tests, public = list[Test](), list[Test]()
    if not isinstance(source := assignment.master, Source):
        return tests, public
    for name in source.kernels:
        cells = [each for each in source.cells if each.handout.cell.file == name]
        steps = list(steps_of(cells))
        for cell in (each for each in cells if each.handout.role is Role.TEST):
            make = partial(CellTest, cell, steps, assignment, course_folder)
            tests.append(make())
            if any(map(_does_something, visible_statements(cell.written))):
                public.append(make(is_public=True))
    return tests, public


def _reading(result: Any, points: float) -> Reading:
    """What a cell's last value is meant as, going by the solution's."""
    if result is None:
        return "plain score"
    if isinstance(result, np.number):  # which nbgrader takes for output
        return "score" if math.isclose(float(result), points) else "output"
    return "score" if result > 0 else "output"


def _score(result: Any, points: float, reading: Reading) -> None:
    """Raise unless a cell's last value, if there is one, earns all its points."""
    if result is None or not points or reading == "output":
        return
    if reading == "plain score" and not (type(result) in (int, float) and result >= 0):
        return
    is_truth = isinstance(result, bool | np.bool_)
    earned = points * bool(result) if is_truth else float(max(min(result, points), 0))
    if not math.isclose(earned, points):
        earned = 0 if math.isnan(earned) else earned
        raise PartialCredit(f"This test gave {earned:g} of its {points:g} points.", earned / points)


def _does_something(statement: Statement) -> bool:
    node = statement.node
    return not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))


def _run(program: Program, run: Callable[[Statement], object], attempt: TestAttempt) -> object:
    """Return the cell's result. A statement of the prelude has had its own verdict."""
    result = None
    for statement in (*program.prelude, *program.body):
        attempt.has_held_out_input |= statement.is_hidden
        try:
            result = run(statement)
        except MemoryError:
            raise
        except FailedStatement:
            if statement in program.body:
                raise
        except Exception as error:
            if statement in program.body:
                raise FailedStatement(statement) from error
    return result if program.has_result else None


@contextlib.contextmanager
def _own_copy(conditions: Conditions) -> Iterator[Conditions]:
    """On the solution, work in a fork: a plan that fails must not spoil the state for the next."""
    target = conditions.target
    if not target.is_solution or (shared := target.connect()).process.has_threads_anywhere():
        yield conditions
        return
    fork = shared.fork()
    with fork.channel:
        yield replace(conditions, target=replace(target, connect=lambda: fork))


def _keeping_left_side(statement: Statement) -> str:
    match statement.node:
        case ast.Assert(ast.Compare(left, [_] as operators, right), message):
            kept = ast.NamedExpr(ast.Name(_GOT, ast.Store()), left)
            return ast.unparse(ast.Assert(ast.Compare(kept, operators, right), message))
    return statement.code


def _title(body: Sequence[Statement], question: str) -> str:
    match body:
        case [Statement(ast.Expr(ast.Constant(str(text))), is_hidden=False), *_] if text.strip():
            return printable(" ".join(text.split()), 200)
    return f"Test cell `{question}`"
