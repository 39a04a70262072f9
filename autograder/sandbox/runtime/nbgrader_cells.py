"""The notebook's side of nbgrader's test cells. The judge uses `evaluate` and `as_result` too.

The part of a test that students have is also run here, where it stands and with no verdict, since
later cells may use what it defines or changes.
"""

import ast
import asyncio
import builtins
import contextlib
import functools
import inspect
import io
import os
import sys
import warnings
from collections.abc import Callable
from types import CodeType
from typing import Any

import numpy as np
from IPython.lib.pretty import pretty

from autograder.sandbox.runtime import print_options, randomness

NAME = "__nbgrader_cells__"  # by which the cells that the judge adds find the `NbgraderCells`


class NbgraderCells:
    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace
        self._start: tuple[dict[str, Any], str, list[str]] | None = None
        vars(builtins)[NAME] = self
        self.operations: dict[str, Callable[..., object]] = {
            "test cell": self._test,
            "shown": lambda code: pretty(evaluate(code, namespace)),
        }

    def begin_notebook(self) -> None:
        """Forget the notebook before this one, as a new kernel would. Its files stay."""
        os.environ["NBGRADER_EXECUTION"] = "autograde"
        if not self._start:
            self._start = dict(self._namespace), os.getcwd(), list(sys.path)
            return
        names, folder, sys.path[:] = self._start
        self._namespace.clear()
        self._namespace.update(names)
        os.chdir(folder)
        for name, module in list(sys.modules.items()):
            if str(inspect.getattr_static(module, "__file__", "")).startswith(folder + os.sep):
                del sys.modules[name]
        print_options.apply({})
        randomness.reset()

    def replay(self, statements: list[str]) -> None:
        for statement in statements:
            with contextlib.suppress(Exception, SystemExit):
                evaluate(statement, self._namespace)

    def _test(self, statement: str, may_fail_on_stderr: bool) -> object:
        """Run one statement of a test that cannot run in the judge."""
        if not may_fail_on_stderr:
            return as_result(evaluate(statement, self._namespace))
        with warnings.catch_warnings(), contextlib.redirect_stderr(written := io.StringIO()):
            warnings.showwarning = lambda *_, **__: None
            value = evaluate(statement, self._namespace)
        if written.getvalue():
            raise AssertionError(written.getvalue().strip())
        return as_result(value)


def evaluate(statement: str, names: dict[str, Any]) -> object:
    """Run one statement, and return its value if it is an expression."""
    code = compiled(statement)
    value = eval(code, names)
    return asyncio.run(value) if code.co_flags & inspect.CO_COROUTINE else value


@functools.cache
def compiled(statement: str) -> CodeType:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        body = ast.parse(statement).body
        mode = "eval" if len(body) == 1 and isinstance(body[0], ast.Expr) else "exec"
        code: CodeType = compile(statement, "<test>", mode, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    return code


def as_result(value: object) -> object:
    """The value if it could be a score, and otherwise None."""
    is_numpy = issubclass(type(value), (np.bool_, np.integer, np.floating))
    return value if is_numpy or type(value) in (bool, int, float) else None


def bind(name: str, value: object) -> None:
    vars(sys.modules["__main__"])[name] = value


def unbind(name: str) -> None:
    vars(sys.modules["__main__"]).pop(name, None)
