"""The notebook's side of nbgrader's test cells. The judge uses `evaluate` and `as_result` too.

The part of a test that students have is also run here, where it stands and with no verdict, since
later cells may use what it defines or changes.
"""

import ast
import asyncio
import builtins
import contextlib
import decimal
import functools
import inspect
import io
import os
import sys
import warnings
from collections.abc import Callable, Iterator
from types import CodeType, ModuleType
from typing import Any

import numpy as np
from IPython.lib.pretty import pretty

from autograder.sandbox.runtime import print_options, randomness

NAME = "__nbgrader_cells__"  # by which the cells that the judge adds find the `NbgraderCells`


class NbgraderCells:
    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace
        self._undo = contextlib.ExitStack()
        vars(builtins)[NAME] = self
        self.operations: dict[str, Callable[..., object]] = {
            "test cell": self._test,
            "shown": lambda code: pretty(evaluate(code, namespace)),
        }

    def begin_notebook(self, attributes: list[str]) -> None:
        """Forget the notebook before this one, as a new kernel would. Its files stay.

        `attributes` are those that this one assigns, as in the slip `plt.title = "Sales"`.
        """
        self._undo.close()
        os.environ["NBGRADER_EXECUTION"] = "autograde"
        self._undo.enter_context(_as_it_was(self._namespace, attributes))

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


@contextlib.contextmanager
def _as_it_was(namespace: dict[str, Any], attributes: list[str]) -> Iterator[None]:
    """On leaving, put back what a notebook may have changed in the process."""
    folder, path, depth = os.getcwd(), list(sys.path), sys.getrecursionlimit()
    tables: list[Any] = [namespace, vars(builtins), os.environ]
    copies = [dict(each) for each in tables]
    modules = [vars(each) for each in list(sys.modules.values()) if type(each) is ModuleType]
    originals = [(own, name, own[name]) for own in modules for name in own.keys() & attributes]
    with warnings.catch_warnings(), np.errstate(**np.geterr()), decimal.localcontext():
        yield
        for own, name, value in originals:
            own[name] = value
    for table, copy in zip(tables, copies, strict=True):
        for name in table.keys() - copy.keys():
            del table[name]
        table.update(copy)
    os.chdir(folder)
    sys.path[:] = path
    sys.setrecursionlimit(depth)
    for name, module in list(sys.modules.items()):
        if str(inspect.getattr_static(module, "__file__", "")).startswith(folder + os.sep):
            del sys.modules[name]
    print_options.apply({})
    randomness.reset()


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
