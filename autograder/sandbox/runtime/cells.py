"""Splits cells into steps, one for each top-level statement, so that an error costs only one."""

import ast
import linecache
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from IPython.core.getipython import get_ipython

from autograder.notebook import Cell
from autograder.sandbox.runtime import stubs

FILENAME = re.compile(r"<ipython-input-(\d+)-cell>")

_CHECK = re.compile(r"""^[^#\n]*\.check\(['"](.+?)['"]""", re.MULTILINE)  # where there is no AST
# These only measure or hide what their cell does, so the cell can be run as any other.
_TRANSPARENT_MAGIC = re.compile(r"^[ \t]*%%(time|capture([ \t]+--[\w-]+)*)[ \t]*$", re.MULTILINE)


@dataclass
class Step:
    cell: int
    line: int
    statement: ast.stmt | Exception | None  # an exception if the cell could not be parsed
    checks: list[str] = field(default_factory=list)  # questions that are tested after it
    ends_cell: bool = False

    @property
    def filename(self) -> str:
        return cell_filename(self.cell)


def cell_filename(number: int) -> str:
    """Named as IPython names a cell, which numba and joblib look for before they cache."""
    return f"<ipython-input-{number}-cell>"


def plan(cells: list[Cell]) -> list[Step]:
    steps: list[Step] = []
    answered: set[str] = set()
    for cell in cells:
        own = _steps(cell, answered)
        own[-1].checks += cell.checks
        for step in [step for step in own if step.statement is not None][-1:]:
            step.ends_cell = True
        if len(own) == 1 and not own[0].checks:  # a syntax error or a cell magic can hide one
            own[0].checks += _CHECK.findall(cell.source) if cell.kind == "code" else []
        steps += own
    return steps


def _steps(cell: Cell, answered: set[str]) -> list[Step]:
    nothing = Step(cell.number, 1, None)
    source = cell.source if cell.kind == "code" else ""
    linecache.cache[nothing.filename] = len(source), None, source.splitlines(True), nothing.filename
    try:
        module = _parse(source, nothing.filename)
        stubs.drop_leftovers(module, answered, has_blanks="..." in source)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        failure = error if isinstance(error, SyntaxError) else ValueError(error)
        return [Step(cell.number, 1, failure)]
    steps = []
    for statement in (part for whole in module.body for part in _one_import_each(whole)):
        checks = list(_checks(statement)) if "check" in source else []
        is_bare_check = isinstance(statement, ast.Expr) and _is_graders(statement.value)
        steps.append(
            Step(cell.number, statement.lineno, None if is_bare_check else statement, checks)
        )
    return steps or [nothing]


def _parse(source: str, filename: str) -> ast.Module:
    try:
        return ast.parse(source, filename)
    except SyntaxError:  # most cells are plain Python, and IPython's translation is slow
        source = _TRANSPARENT_MAGIC.sub("", source)
        blank_lines = source[: len(source) - len(source.lstrip())].count("\n")  # IPython drops them
        shell: Any = get_ipython()
        python: str = shell.transform_cell(source)
        return ast.parse("\n" * blank_lines + python, filename)


def _one_import_each(statement: ast.stmt) -> list[ast.stmt]:
    """Split `import not_installed, numpy` in two, so that NumPy is still imported."""
    if not isinstance(statement, ast.Import):
        return [statement]
    return [ast.copy_location(ast.Import([name]), statement) for name in statement.names]


def _checks(statement: ast.stmt) -> Iterator[str]:
    for node in ast.walk(statement):
        match node:
            case ast.Call(
                ast.Attribute(attr="check"), [ast.Constant(str(question)), *_]
            ) | ast.Call(
                ast.Attribute(attr="check"), [], [ast.keyword(_, ast.Constant(str(question)))]
            ):
                yield question


def _is_graders(expression: ast.expr) -> bool:
    """Whether it is a call such as `grader.check(...)`, which need not be run."""
    match expression:
        case ast.Call(ast.Attribute(ast.Name("grader"), "check" | "check_all" | "export")):
            return True
    return False
