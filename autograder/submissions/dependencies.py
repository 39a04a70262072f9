"""Finds what an answer's code depends on, so that an edit elsewhere makes no new answer."""

import ast
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from autograder.notebook import Cell
from autograder.submissions.selection import Files, Submission

_ONLY_SHOW = {"print", "display", "len", "type"}
# Methods that change their object, though what they return is used.
_CHANGING = re.compile(r"(partial_)?fit|pop|set|add|update|insert|remove|append|step|train|seed")


def inputs_of(answer: list[Cell], submission: Submission) -> tuple[list[Cell], Files]:
    """Return the cells above an answer that could change what it does, and the files they name."""
    needed = {word for cell in answer for word in _used_by(cell)}
    last = max((cell.number for cell in answer if cell.kind == "code"), default=-1)
    above = [c for c in submission.notebook.code if c.number < last and c not in answer]
    effects, found = {cell: _names_changed(cell.source) for cell in above}, set[Cell]()
    # A function's body may use a name that is defined below it, so go round until nothing is new.
    while new := [c for c in above if c not in found and effects[c] & (needed | {"*"})]:
        found.update(new)
        needed.update(word for cell in new for word in _words(cell.source))
    files = {n: data for n, data in submission.files.items() if _is_named(PurePosixPath(n), needed)}
    return [cell for cell in above if cell in found], files


def _used_by(cell: Cell) -> set[str]:
    """Text uses only the files that it links to."""
    links = re.findall(r"\]\(([^)]*)\)|src=(\S+)", cell.source)
    return _words(cell.source if cell.kind == "code" else " ".join(map(" ".join, links)))


def _is_named(path: PurePosixPath, words: set[str]) -> bool:
    is_handouts = path.parts[0] == "tests"
    return not is_handouts and any(_words(PurePosixPath(part).stem) <= words for part in path.parts)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def _names_changed(source: str) -> set[str]:
    """Return the names that a cell binds or may change in place. `*` stands for any."""
    try:
        tree = ast.parse(re.sub(r"(?m)^%time +|^[%!](?!run\b).*", "", source))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return _words(source) | ({"*"} if "%run" in source else set())
    return {name for statement in tree.body for name in _changed_by(statement)}


def _changed_by(statement: ast.stmt) -> Iterator[str]:
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        yield statement.name
        return
    for node in ast.walk(statement):
        match node:
            case ast.Name(name, ast.Store() | ast.Del()) | ast.FunctionDef(name):
                yield name
            case ast.alias(name, alias):
                yield alias or name.partition(".")[0]
            case (
                ast.Attribute(ctx=ast.Store() | ast.Del())
                | ast.Subscript(ctx=ast.Store() | ast.Del())
            ):
                yield from _names(node.value)
            case ast.Call(ast.Attribute(owner, method)) if _CHANGING.match(method):
                yield from _names(owner)
            case ast.Expr(ast.Call(ast.Name(function))) if function in _ONLY_SHOW:
                pass
            case ast.Expr(ast.Call() as call):  # it is called for what it does to something
                yield from _names(call)


def _names(node: ast.AST) -> Iterator[str]:
    return (each.id for each in ast.walk(node) if isinstance(each, ast.Name))
