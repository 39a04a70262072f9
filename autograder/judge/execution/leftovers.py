"""Removes nbgrader's `raise NotImplementedError()` from around an answer that has been written."""

import ast
import contextlib
from collections.abc import Iterator

from autograder.course.cell_code import line_range, parse_cell

PLACEHOLDER = "NotImplementedError"
_MAX_CELL = 100_000  # characters


def without_leftovers(source: str, handed_out: str, *, in_functions: bool) -> str:
    """Replace that statement by `pass` in each function, or cell, that has code of the student's.

    One in a branch stays, as it may be meant. No line changes its number.
    """
    if PLACEHOLDER not in source or len(source) > _MAX_CELL:
        return source
    lines, given = source.split("\n"), set(map(str.strip, handed_out.split("\n")))
    code = {n: line.strip() for n, line in enumerate(lines) if line.partition("#")[0].strip()}
    own = {n for n in code if code[n] not in given}
    with contextlib.suppress(ValueError, RecursionError, MemoryError):  # a cell can be anything
        for body in _bodies(source, in_functions):
            leftovers = [each for each in body if _is_leftover(each, lines)]
            written = (n for each in body if each not in leftovers for n in line_range(each))
            for each in () if own.isdisjoint(written) else leftovers:
                lines[each.lineno - 1] = lines[each.lineno - 1][: each.col_offset] + "pass"
    return "\n".join(lines)


def _bodies(source: str, in_functions: bool) -> Iterator[list[ast.stmt]]:
    if not (module := parse_cell(source)):
        return
    for node in ast.walk(module) if in_functions else [module]:
        if isinstance(node, ast.Module | ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield node.body


def _is_leftover(statement: ast.stmt, lines: list[str]) -> bool:
    line = lines[statement.lineno - 1].lstrip()
    is_one_line = statement.lineno == statement.end_lineno
    return (
        isinstance(statement, ast.Raise) and is_one_line and line.startswith(f"raise {PLACEHOLDER}")
    )
