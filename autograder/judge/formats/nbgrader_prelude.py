"""Decides where each name that a test cell takes from earlier cells comes from.

In nbgrader all come from the student's process, where the student can replace them. Here the judge
makes its own of the instructor's imports, helper functions and constants, and of what hidden tests
have defined, by running those statements again before the test: its prelude.
"""

import ast
import contextlib
import importlib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from autograder.course.cell_code import parse_cell
from autograder.course.formats.nbgrader.source import PlacedCell
from autograder.course.formats.nbgrader.statements import Statement, statements
from autograder.errors import UserError
from autograder.judge.formats import global_names
from autograder.judge.formats.case_placement import keeps_state, works_on_copies
from autograder.judge.formats.case_source import CaseSource, root_of
from autograder.layout import Role
from autograder.sandbox.runtime.nbgrader_cells import compiled

_INSTRUCTORS = Role.TEST, Role.READ_ONLY
_MAKES_DATA = re.compile(r"(np|numpy|pd|pandas)\.(array|asarray|arange|linspace|DataFrame|Series)")
_COMPARES = re.compile(r"(?i)(equals?|close)$")


@dataclass(frozen=True)
class Step:
    """A top-level statement of the source notebook."""

    statement: Statement
    role: Role  # of its cell
    cell: int
    is_blank: bool = False  # whether it stands for an answer that the source has no solution to

    @cached_property
    def uses(self) -> global_names.Uses:
        uses = global_names.at_top_level([compiled(self.statement.code)])
        return uses._replace(binds=uses.binds | _starred(self.statement.node))

    @property
    def is_import(self) -> bool:
        return isinstance(self.statement.node, ast.Import | ast.ImportFrom)

    @property
    def is_function(self) -> bool:
        """If so, it looks its names up only when it is called."""
        node = self.statement.node
        is_lambda = isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda)
        return is_lambda or isinstance(node, ast.FunctionDef)


@dataclass(frozen=True)
class Prelude:
    statements: tuple[Statement, ...]
    from_notebook: frozenset[str]  # the names that the solution binds, and the student must
    is_outdated: bool  # whether it makes a value from one of those that an answer has since changed


def steps_of(cells: Iterable[PlacedCell]) -> Iterator[Step]:
    for given, written, _ in cells:
        own: Iterable[Statement] = ()
        if given.role is Role.TEST:
            try:
                own = statements(written)
            except SyntaxError as error:
                where = f"{given.cell.file}.ipynb, `{written.grade_id}`"
                raise UserError(f"{where} is not valid Python: {error.msg}.") from None
        elif written.kind == "code" and (module := parse_cell(written.solved)):
            own = map(Statement.of, module.body)
        yield from (Step(each, given.role, given.cell.number) for each in own)
        if given.role is Role.ANSWER and written.kind == "code" and not written.has_solution:
            yield Step(Statement.of(ast.Pass()), given.role, given.cell.number, is_blank=True)


def prelude(test: Sequence[Statement], earlier: Sequence[Step], *, with_helpers: bool) -> Prelude:
    """`with_helpers`, the functions of read-only cells are the judge's own too."""
    resolver = _Resolver(earlier, CaseSource(each.node for each in test), with_helpers)
    resolver.need(global_names.at_top_level(compiled(each.code) for each in test).reads)
    return resolver.finish()


class _Resolver:
    def __init__(self, earlier: Sequence[Step], test: CaseSource, with_helpers: bool) -> None:
        self._earlier, self._test, self._with_helpers = earlier, test, with_helpers
        self._chosen: dict[tuple[int, str], Statement] = {}  # by step, and name if it is an import
        self._from_notebook: set[str] = set()
        self._rebound = global_names.in_functions(step.statement.code for step in earlier).binds
        self._answers_imports: dict[tuple[int, str], Statement] = {}
        self._changed_since: set[str] = set()

    def need(self, names: Iterable[str], before: int | None = None) -> None:
        """Provide these names as they are before a step, or else at the test."""
        steps = self._earlier[:before]
        for name in sorted(names):
            binders = (n for n in reversed(range(len(steps))) if name in steps[n].uses.binds)
            if (index := next(binders, None)) is not None:
                self._provide(name, index, len(steps))

    def finish(self) -> Prelude:
        """An import in an answer is what the test is about, unless it is about something else."""
        chosen, names = self._chosen, frozenset(self._from_notebook)
        if names:
            chosen = chosen | self._answers_imports
        else:
            names = frozenset(name for _, name in self._answers_imports)
        is_outdated = not self._changed_since.isdisjoint(self._from_notebook)
        return Prelude(tuple(chosen[key] for key in sorted(chosen)), names, is_outdated)

    def _provide(self, name: str, index: int, stop: int) -> None:
        step = self._earlier[index]
        if step.is_import:
            own = self._answers_imports if step.role is Role.ANSWER else self._chosen
            own[index, name] = Statement.of(_import_of(name, step.statement.node))
            return
        later = self._earlier[index + 1 : stop]
        if step.statement.is_hidden or self._is_instructors(step, name, later):
            self._take(index)
            self._note_changes_since(index)
        else:
            self._from_notebook.add(name)
        for n in (n for n, each in enumerate(later, index + 1) if name in each.uses.reads):
            user = self._earlier[n].statement
            if user.is_hidden and (step.statement.is_hidden or _changes(user.node, name)):
                self._take(n)
            if user.is_hidden and _changes(user.node, name):
                self._note_changes_since(n)

    def _note_changes_since(self, index: int) -> None:
        """Note which of the names that a step reads are changed by an answer below it."""
        step = self._earlier[index]
        answers = [s for s in self._earlier[index:] if s.role is Role.ANSWER and not s.is_import]
        for name in () if step.is_function else step.uses.reads:
            if any(name in s.uses.binds or _changes(s.statement.node, name) for s in answers):
                self._changed_since.add(name)

    def _take(self, index: int) -> None:
        step = self._earlier[index]
        if (index, "") not in self._chosen:
            self._chosen[index, ""] = step.statement
            self.need(step.uses.reads, None if step.is_function else index)

    def _is_instructors(self, step: Step, name: str, later: Sequence[Step]) -> bool:
        """Whether running the step again gives just what an honest notebook has after `later`."""
        if step.role not in _INSTRUCTORS or name in self._rebound:
            return False
        users = [each for each in later if name in each.uses.reads]
        match node := step.statement.node:
            case ast.FunctionDef(decorator_list=[]) | ast.Assign([ast.Name()], ast.Lambda()):
                is_only_called = name not in self._test.loaded or self._test.only_calls(name)
                is_helper = step.role is Role.TEST or (self._with_helpers and is_only_called)
                return is_helper and not any(map(keeps_state, ast.walk(node)))
            case ast.Assign([ast.Name()], ast.Call(callee, [], [])) if _is_test_case(callee):
                return True
            case ast.ClassDef(bases=bases, decorator_list=[]):  # which has the test run inside
                has_asserts = any(isinstance(each, ast.Assert) for each in ast.walk(node))
                is_static = has_asserts and name not in self._test.called
                is_helper = is_static or any(map(_is_test_case, bases))
                return is_helper and all(each.role in _INSTRUCTORS for each in users)
            case ast.Assign([ast.Name()], value) if _is_constant(value):
                if any(each.is_blank for each in later):  # the answer may be to change it
                    return False
                is_immutable = isinstance(value, ast.Constant | ast.UnaryOp)
                return is_immutable or all(_only_compares(each, name) for each in users)
        return False


def _is_test_case(node: ast.expr) -> bool:
    return ast.unparse(node).rpartition(".")[2] == "TestCase"


def _is_constant(node: ast.expr) -> bool:
    """Whether it is a literal, or an array or a table that is made of literals."""
    if isinstance(node, ast.Call) and _MAKES_DATA.fullmatch(ast.unparse(node.func)):
        keywords = (each.value for each in node.keywords if each.arg != "dtype")
        return all(map(_is_constant, (*node.args, *keywords)))
    try:
        ast.literal_eval(node)
    except (ValueError, TypeError):
        return False
    return True


def _only_compares(step: Step, name: str) -> bool:
    """Whether the step is the instructor's, and uses `name` for nothing but comparisons."""
    nodes, compared = list(ast.walk(step.statement.node)), list[ast.expr]()
    for node in nodes:
        if isinstance(node, ast.Compare):
            compared += [node.left, *node.comparators]
        elif isinstance(node, ast.Call) and _COMPARES.search(ast.unparse(node.func)):
            compared += node.args
    uses = (node for node in nodes if isinstance(node, ast.Name) and node.id == name)
    return step.role in _INSTRUCTORS and all(use in compared for use in uses)


def _changes(node: ast.stmt, name: str) -> bool:
    """Whether it calls a method of `name` for its effect, or assigns to a part of it."""
    for each in ast.walk(node):
        match each:
            case (
                ast.Expr(ast.Call(ast.Attribute() as part))
                | (ast.Attribute(ctx=ast.Store() | ast.Del()) as part)
                | (ast.Subscript(ctx=ast.Store() | ast.Del()) as part)
            ) if root_of(part) == name:
                return True
    return False


def _import_of(name: str, node: ast.stmt) -> ast.stmt:
    """Narrow an import to what binds one name."""
    assert isinstance(node, ast.Import | ast.ImportFrom)
    own = [each for each in node.names if (each.asname or each.name.partition(".")[0]) == name]
    if isinstance(node, ast.Import):
        return ast.Import(own)
    return ast.ImportFrom(node.module, own or [ast.alias(name)], node.level)


def _starred(node: ast.stmt) -> frozenset[str]:
    """The names that `from library import *` binds, if the judge can use that library."""
    match node:
        case ast.ImportFrom(str(path), [ast.alias("*")]) if works_on_copies(path):
            with contextlib.suppress(ImportError):
                module = vars(importlib.import_module(path))
                return frozenset(module.get("__all__") or (n for n in module if n[0] != "_"))
    return frozenset()
