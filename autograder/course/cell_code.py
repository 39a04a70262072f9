"""Reads the Python in a notebook's cell, without running it."""

import ast
import re
import warnings
from collections.abc import Iterable

# IPython's own syntax: `%magic`, `!command`, either after `name =`, and `name?`.
_MAGIC = re.compile(r"^(\s*(?:[\w, ]+=\s*)?)[%!]|^(\s*)[\w.?]*\?")


def parse_cell(source: str) -> ast.Module | None:
    """Parse a cell, keeping its line numbers. Return None if it is not valid Python.

    A line of IPython's own syntax is read as the name `_`.
    """
    lines = source.split("\n")
    while True:
        try:
            with warnings.catch_warnings(action="ignore"):  # such as for "\d" in a string
                module = ast.parse("\n".join(lines))
                compile(module, "cell", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
            return module
        except SyntaxError as error:
            if not _mask_magic(lines, min(error.lineno or 1, len(lines)) - 1):
                return None


def _mask_magic(lines: list[str], first: int) -> bool:
    """Replace the magic that starts at this index, if there is one, with as many lines."""
    if not (magic := _MAGIC.match(lines[first])):
        return False
    last = first
    while lines[last].endswith("\\") and last + 1 < len(lines):
        last += 1
    masked = (magic[1] or magic[2] or "") + "(_" + "\n" * (last - first) + ")"
    lines[first : last + 1] = masked.split("\n")
    return True


def line_range(statement: ast.stmt) -> range:
    """The indexes, from 0, of a statement's lines, with those of its decorators."""
    decorators = getattr(statement, "decorator_list", ())
    first = min(node.lineno for node in (statement, *decorators))
    return range(first - 1, statement.end_lineno or first)


def bound_names(statement: ast.stmt) -> list[str]:
    """List the global names that a top-level statement defines or assigns, in order."""
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return [statement.name]
    if isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign):
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        nodes = (node for target in targets for node in ast.walk(target))
        return [n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
    inner = (node for node in ast.iter_child_nodes(statement) if isinstance(node, ast.stmt))
    return [name for each in inner for name in bound_names(each)]


def imported_by(nodes: Iterable[ast.AST]) -> dict[str, str]:
    """Map each imported name to its dotted path. `import a.b` is listed under "a.b"."""
    found: dict[str, str] = {}
    for node in nodes:
        match node:
            case ast.Import(names):
                found |= {each.asname or each.name: each.name for each in names}
            case ast.ImportFrom(module, names):
                for each in names:
                    path = f"{module}.{each.name}"
                    found[path if each.name == "*" else each.asname or each.name] = path
    return found
