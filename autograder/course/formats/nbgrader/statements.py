"""A test cell as its top-level statements, each either visible to students or hidden."""

import ast
import re
import warnings
from dataclasses import dataclass
from functools import cache

from autograder.course.cell_code import line_range
from autograder.course.formats.nbgrader.cells import SourceCell, lines_of

_TRANSPARENT_MAGIC = re.compile(r"^%%(time|capture)[ \t]*$", re.MULTILINE)


@dataclass(frozen=True)
class Statement:
    node: ast.stmt
    code: str  # plain Python, with no comments
    is_hidden: bool = False
    is_result: bool = False  # whether Jupyter would show its value as the cell's

    @classmethod
    def of(cls, node: ast.stmt) -> "Statement":
        return cls(node, ast.unparse(node))


def statements(cell: SourceCell) -> tuple[Statement, ...]:
    """Raises `SyntaxError` if the cell is not valid."""
    return _parsed(tuple(lines_of(cell.source, cell.config.hidden)))


def visible_statements(cell: SourceCell) -> tuple[Statement, ...]:
    """Those of the cell as students have it. There are none if that is not valid."""
    try:
        return _parsed(tuple((line, False) for line in cell.for_students.split("\n")))
    except SyntaxError:
        return ()


@cache
def _parsed(lines: tuple[tuple[str, bool], ...]) -> tuple[Statement, ...]:
    text = _TRANSPARENT_MAGIC.sub("", "\n".join(line for line, _ in lines))
    hidden = {index for index, (_, is_hidden) in enumerate(lines) if is_hidden}
    with warnings.catch_warnings(action="ignore"):  # such as for "\d" in a string
        try:
            module = ast.parse(text)
        except SyntaxError:
            module = ast.parse(python := _without_magics(text))
            if hidden and python.rstrip().count("\n") != text.rstrip().count("\n"):
                hidden = set(range(len(lines)))  # no line can be told by its number
            text = python
    found = []
    for node in module.body:
        is_last = node is module.body[-1] and isinstance(node, ast.Expr)
        last_line = text.split("\n")[line_range(node)[-1]].encode()
        is_result = is_last and not last_line[node.end_col_offset :].lstrip().startswith(b";")
        is_hidden = not hidden.isdisjoint(line_range(node))
        found.append(Statement(node, ast.unparse(node), is_hidden, is_result))
    return tuple(found)


def _without_magics(text: str) -> str:
    from IPython.core.inputtransformer2 import TransformerManager  # slow to import

    return TransformerManager().transform_cell(text)
