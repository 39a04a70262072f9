"""Finds hidden tests that read a clock and use the reference.

The reference's answers are cached, so its time is that of a look-up for most students and of a
real call for others. A test that compares with it gives the same work different scores.
"""

import ast
from collections.abc import Iterator
from pathlib import Path

from autograder.course.master import imports_in

_CLOCKS = (
    "time.time",
    "time.monotonic",
    "time.perf_counter",
    "time.process_time",
    "time.thread_time",
    "timeit.",
    "datetime.datetime.now",
)


def timed_tests(folder: Path) -> Iterator[str]:
    """Yield the id of each such test in an assignment's folder of hidden tests."""
    paths = [*folder.parent.glob("*.py"), *sorted(folder.rglob("*.py"))]
    uses: dict[str, set[str]] = {}  # the names that each function uses, with imports spelt out
    tests = []
    for path in paths:
        module = ast.parse(path.read_bytes())
        imports = imports_in([ast.unparse(module)])
        for node in ast.walk(module):
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                uses.setdefault(node.name, set()).update(_names(node, imports))
                if node.name.startswith("test") and path.is_relative_to(folder):
                    tests.append((path.name, node.name))
    for file, test in tests:
        names = _reachable(test, uses)
        if "reference" in names and any(name.startswith(_CLOCKS) for name in names):
            yield f"{file}::{test}"


def _names(definition: ast.AST, imports: dict[str, str]) -> Iterator[str]:
    for node in ast.walk(definition):
        if isinstance(node, ast.arg):  # which may name a fixture
            yield node.arg
        elif isinstance(node, ast.Name | ast.Attribute):
            first, dot, rest = ast.unparse(node).partition(".")
            yield first
            if first in imports:
                yield imports[first] + dot + rest


def _reachable(start: str, uses: dict[str, set[str]]) -> set[str]:
    found, waiting = set(), [start]
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            waiting += uses.get(name, ())
    return found
