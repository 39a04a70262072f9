"""Puts the solution's answers in place of the notebook's own, as its statements run."""

import ast
import contextlib
import pickle
from collections.abc import Callable, Sequence
from functools import partial
from types import FunctionType
from typing import Any

import cloudpickle

from autograder.sandbox.runtime.cells import Step


class Substitutes:
    def __init__(self, namespace: dict[str, Any], call: Callable[..., object]) -> None:
        """`call` takes a name and arguments, and has the solution's function called elsewhere."""
        self._namespace, self._call = namespace, call
        self._functions: dict[str, object] = {}
        self._due: dict[int, dict[str, bytes]] = {}  # the values to set after each step

    def export(self, name: str) -> bytes | None:
        """In the solution: pickle a variable or a class. A function stays where it is."""
        value = self._namespace[name]
        return None if type(value) is FunctionType else bytes(cloudpickle.dumps(value))

    def install(
        self,
        steps: Sequence[Step],
        functions: list[str],
        values: dict[str, tuple[bytes, list[int]]],
    ) -> None:
        """Each value comes with the steps that answer its question. Later ones may change it."""
        self._functions = {name: partial(self._call, name) for name in functions}
        for name, (pickled, answer) in values.items():
            uses = {index: _uses(steps[index], name) for index in answer}
            due = [index for index in answer if uses[index]]
            if not any(ast.Store in each for each in uses.values()):
                due += answer[:1]
            for index in (*due, *answer[-1:]):
                self._due.setdefault(index, {})[name] = pickled

    def apply(self, index: int) -> None:
        """Called after each step."""
        self._namespace.update(self._functions)
        for name, pickled in self._due.get(index, {}).items():
            with contextlib.suppress(Exception):  # it may need a module that only the solution has
                self._namespace[name] = pickle.loads(pickled)


def _uses(step: Step, name: str) -> set[type]:
    """Whether a statement loads a name, stores it, both or neither."""
    nodes = ast.walk(step.statement) if isinstance(step.statement, ast.stmt) else ()
    uses: set[type] = set()
    for node in nodes:
        match node:
            case ast.Name(found, context) if found == name:
                uses.add(type(context))
            case ast.ClassDef(found) | ast.FunctionDef(found) if found == name:
                uses.add(ast.Store)
    return uses
