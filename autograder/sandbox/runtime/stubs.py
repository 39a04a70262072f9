"""The handout's placeholders: telling them from answers, and not letting them replace one."""

import ast
import builtins
from functools import partial
from types import FunctionType

from autograder.sandbox.runtime import notes

_REPORT = "__stub_was_called__"  # a stub's first line calls this, which also marks it as one


def install() -> None:
    vars(builtins)[_REPORT] = partial(notes.add, "stub")


def is_stub(value: object) -> bool:
    return value is ... or (type(value) is FunctionType and _REPORT in value.__code__.co_names)


def drop_leftovers(module: ast.Module, answered: set[str], *, has_blanks: bool) -> None:
    """Remove placeholders that follow an answer, and mark the functions that are still stubs.

    `answered` holds the functions that earlier cells have written, and gains this cell's.
    """
    for function in [each for each in module.body if isinstance(each, ast.FunctionDef)]:
        if not _is_unwritten(function):
            answered.add(function.name)
        elif function.name in answered:
            module.body.remove(function)
        else:
            after_docstring = int(ast.get_docstring(function) is not None)
            function.body[after_docstring:after_docstring] = ast.parse(
                f"{_REPORT}({function.name!r})"
            ).body
    if has_blanks:
        for node in ast.walk(module):
            if isinstance(node, ast.Module | ast.FunctionDef):
                node.body = _without_blanks(node.body)


def _is_unwritten(function: ast.FunctionDef) -> bool:
    *body, last = function.body
    if not all(map(_is_placeholder, body)):
        return False
    if isinstance(last, ast.Return) and (blanks := {n for each in body for n in _names(each)}):
        return bool(_names(last)) and _names(last) <= blanks
    return _is_placeholder(last)


def _without_blanks(body: list[ast.stmt]) -> list[ast.stmt]:
    """Drop each `x = ...` that follows a real assignment to `x`."""
    assigned: set[str] = set()
    kept = []
    for statement in body:
        names = _names(statement, ast.Store)
        if not (names and names <= assigned and _is_placeholder(statement)):
            kept.append(statement)
            assigned |= names
    return kept


def _names(statement: ast.stmt, use: type[ast.expr_context] = ast.expr_context) -> set[str]:
    return {n.id for n in ast.walk(statement) if isinstance(n, ast.Name) and isinstance(n.ctx, use)}


def _is_placeholder(node: ast.AST) -> bool:
    match node:
        case ast.Pass() | ast.Expr(ast.Constant()):
            return True
        case ast.Assign(value=value) | ast.Return(ast.expr() as value):
            return _is_placeholder(value)
        case ast.Tuple([_, *_] as parts):
            return all(map(_is_placeholder, parts))
        case ast.Constant(constant):
            return constant is ...
        case ast.Raise(ast.Name(name) | ast.Call(ast.Name(name))):
            return name == "NotImplementedError"
    return False
