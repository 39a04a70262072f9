"""The handout's placeholders: telling them from answers, and not letting them replace one."""

import ast
from types import FunctionType

_MARK = "__is_stub__"


def is_stub(value: object) -> bool:
    return value is ... or (type(value) is FunctionType and _MARK in value.__dict__)


def drop_leftovers(module: ast.Module, answered: set[str], *, has_blanks: bool) -> None:
    """Remove placeholders that follow an answer, and mark the functions that are still stubs.

    `answered` holds the functions that earlier cells have written, and gains this cell's.
    """
    body: list[ast.stmt] = []
    for statement in module.body:
        if not isinstance(statement, ast.FunctionDef):
            body.append(statement)
        elif not all(map(_is_placeholder, statement.body)):
            answered.add(statement.name)
            body.append(statement)
        elif statement.name not in answered:
            mark = ast.parse(f"{statement.name}.{_MARK} = True").body
            body += [statement] if statement.decorator_list else [statement, *mark]
    module.body = body
    if has_blanks:
        for node in ast.walk(module):
            if isinstance(node, ast.Module | ast.FunctionDef):
                node.body = _without_blanks(node.body)


def _without_blanks(body: list[ast.stmt]) -> list[ast.stmt]:
    """Drop each `x = ...` that follows a real assignment to `x`."""
    assigned: set[str] = set()
    kept = []
    for statement in body:
        names = {
            node.id
            for node in ast.walk(statement)
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
        }
        if not (names and names <= assigned and _is_placeholder(statement)):
            kept.append(statement)
            assigned |= names
    return kept


def _is_placeholder(statement: ast.stmt) -> bool:
    match statement:
        case ast.Pass() | ast.Expr(ast.Constant()):
            return True
        case ast.Assign(value=ast.Constant(value)) | ast.Return(ast.Constant(value)):
            return value is ...
        case ast.Raise(ast.Name(name) | ast.Call(ast.Name(name))):
            return name == "NotImplementedError"
    return False
