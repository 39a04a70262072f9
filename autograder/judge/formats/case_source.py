"""The code of a case, as syntax trees to ask questions of."""

import ast
import contextlib
from collections.abc import Iterable, Iterator
from functools import cached_property
from types import FunctionType

from autograder.course.cell_code import imported_by

_DEFINITIONS = ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom, ast.Try


class CaseSource:
    def __init__(self, statements: Iterable[ast.AST]) -> None:
        self.statements = list(statements)
        self.nodes = [node for statement in self.statements for node in ast.walk(statement)]

    @classmethod
    def of_texts(cls, texts: Iterable[str | bytes]) -> "CaseSource":
        statements: list[ast.stmt] = []
        for text in texts:
            with contextlib.suppress(SyntaxError):  # it will fail when it is run
                statements += ast.parse(text).body
        return cls(statements)

    @classmethod
    def of_function(cls, function: FunctionType, file: str | bytes) -> "CaseSource":
        """The function, with the helpers and imports in its file that it uses, however deeply."""
        body = ast.parse(file).body
        line = function.__code__.co_firstlineno
        chosen = [each for each in body if (each.end_lineno or 0) >= line][:1]
        others = [each for each in body if each not in chosen and _defines_code(each)]
        while more := [each for each in others if _is_used(each, cls(chosen).loaded)]:
            chosen += more
            others = [each for each in others if each not in more]
        return cls(chosen)

    @cached_property
    def loaded(self) -> set[str]:
        return {n.id for n in self.nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}

    @cached_property
    def bound(self) -> set[str]:
        return {name for node in self.nodes for name in bound_by(node)}

    @cached_property
    def attributes(self) -> set[str]:
        return {node.attr for node in self.nodes if isinstance(node, ast.Attribute)}

    @cached_property
    def calls(self) -> list[ast.Call]:
        return [node for node in self.nodes if isinstance(node, ast.Call)]

    @cached_property
    def called(self) -> set[str]:
        return {call.func.id for call in self.calls if isinstance(call.func, ast.Name)}

    @cached_property
    def texts(self) -> set[str]:
        constants = (node.value for node in self.nodes if isinstance(node, ast.Constant))
        return {each for each in constants if isinstance(each, str)}

    @cached_property
    def imports(self) -> dict[str, str]:
        """From each name that its own imports bind to the dotted path that it stands for."""
        return imported_by(self.nodes)

    @cached_property
    def words(self) -> set[str]:
        """Its names, its attributes, and the parts of what it imports."""
        imported = (word for path in self.imports.values() for word in path.split("."))
        return {*self.loaded, *self.attributes, *imported}

    def attributes_of(self, name: str) -> set[str]:
        pairs = ((n.value, n.attr) for n in self.nodes if isinstance(n, ast.Attribute))
        return {attribute for base, attribute in pairs if getattr(base, "id", None) == name}

    def only_calls(self, name: str) -> bool:
        """Whether it uses `name`, and only ever as a function."""
        callees = [call.func for call in self.calls]
        uses = [node for node in self.nodes if isinstance(node, ast.Name) and node.id == name]
        return bool(uses) and all(use in callees for use in uses)


def root_of(node: ast.AST) -> str:
    """The name that an expression such as `a.b(c)[d].e` starts from, or ""."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""


def bound_by(node: ast.AST) -> Iterator[str]:
    match node:
        case (
            ast.Name(name, ast.Store()) | ast.arg(name) | ast.FunctionDef(name) | ast.ClassDef(name)
        ):
            yield name
        case ast.alias(name, alias):
            yield alias or name.partition(".")[0]
        case ast.ExceptHandler(name=str(name)):
            yield name


def _defines_code(statement: ast.stmt) -> bool:
    is_lambda = isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Lambda)
    return is_lambda or isinstance(statement, _DEFINITIONS)


def _is_used(statement: ast.stmt, loaded: set[str]) -> bool:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return statement.name in loaded
    return not CaseSource([statement]).bound.isdisjoint({*loaded, "*"})
