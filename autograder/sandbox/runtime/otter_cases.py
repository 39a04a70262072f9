"""Runs one of otter's test cases on the notebook's live objects.

A doctest's expected output stays with the judge: this side only says what each example printed.
"""

import builtins
import contextlib
import inspect
import io
import math
import pickle
import pkgutil
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from autograder.sandbox.runtime import stubs, tracebacks
from autograder.sandbox.runtime.printed import Printed
from autograder.sandbox.runtime.pristine import Pristine

_PANDAS_OPTIONS = "precision", "float_format", "max_rows", "max_columns", "max_colwidth", "width"


@dataclass(frozen=True)
class Scope:
    """What a case's names should stand for."""

    words: set[str]  # every identifier in it
    subjects: set[str]  # the student's
    imports: dict[str, str]  # libraries, whatever the student has bound to these names


class OtterCases:
    def __init__(self, namespace: dict[str, Any]) -> None:
        self.pristine = Pristine()
        self.namespace = namespace
        self._numpy_options: Any = np.get_printoptions()
        names = [f"display.{name}" for name in _PANDAS_OPTIONS]
        self._pandas_options = [part for name in names for part in (name, pd.get_option(name))]
        self.operations: dict[str, Callable[..., object]] = {
            "doctest": self._doctest,
            "function": self._function,
            "unwritten": self._unwritten,
        }

    def _globals(self, scope: Scope) -> dict[str, Any]:
        names = dict(self.namespace)
        for name in (vars(builtins).keys() & names.keys()) - scope.subjects:
            if not any(
                names[name] is self.pristine.original(each, name) for each in (np, math)
            ):  # `import *`
                del names[name]
        words = scope.words | {word for path in scope.imports.values() for word in path.split(".")}
        self.pristine.restore(words, map(names.get, scope.words))
        for name, path in scope.imports.items():
            if not _is_library(names.get(name)):  # `import babypandas as pd` is no cheat
                with contextlib.suppress(ImportError, AttributeError):
                    names[name] = pkgutil.resolve_name(path)
        for name in scope.subjects & names.keys():
            if _equals_anything(names[name]):
                raise TypeError(f"`{name}` claims to be equal to anything")
        return names

    def _unwritten(self, names: list[str]) -> dict[str, bool]:
        """Those that have no answer, and whether each is at least there as a stub."""
        found = self.namespace
        return {name: name in found for name in names if stubs.is_stub(found.get(name, ...))}

    def _function(self, scope: Scope, pickled: bytes) -> bool:
        names = self._globals(scope)
        function = _Unpickler(pickled, self.pristine).load()
        self.pristine.restore(scope.words, function.__globals__.values())
        parameters = inspect.signature(function).parameters
        outcome = function(**{p: names if p == "env" else names.get(p) for p in parameters})
        return outcome is not False and outcome is not np.False_

    def _doctest(self, scope: Scope, examples: list[str]) -> list[object]:
        names = self._globals(scope)
        return [self._example(source, names) for source in examples]

    def _example(self, source: str, names: dict[str, Any]) -> dict[str, object]:
        """Its output as otter would see it, less the student's prints, and with default options."""
        whole, own, plain = Printed(), io.StringIO(), io.StringIO()

        def own_print(*values: object, file: Any = None, **options: Any) -> None:
            for target in [file] if file else [whole, own, plain]:
                print(*values, file=target, **options)

        def display(value: object) -> None:
            if value is not None:
                names["_"] = value
                whole.write(text := f"{value!r}\n")
                own.write(text)
                plain.write(self._with_default_options(value) or text)

        names["print"] = own_print
        error, last_line, hook = None, "", sys.displayhook
        sys.displayhook = display
        try:
            with contextlib.redirect_stdout(whole):
                exec(compile(source, "<test>", "single"), names)
        except MemoryError:
            raise
        except BaseException as raised:
            error = tracebacks.describe(raised)
            last_line = traceback.format_exception_only(raised)[-1]
        finally:
            sys.displayhook = hook
        outputs = [whole.take(), own.getvalue(), plain.getvalue()]
        return {"outputs": outputs, "error": error, "last_line": last_line}

    def _with_default_options(self, value: object) -> str | None:
        is_table = isinstance(value, pd.DataFrame | pd.Series)
        if not is_table and np.get_printoptions() == self._numpy_options:
            return None
        options = {k: v for k, v in self._numpy_options.items() if k != "override_repr"}
        with np.printoptions(**options), pd.option_context(*self._pandas_options):
            return f"{value!r}\n"


class _Unpickler(pickle.Unpickler):
    def __init__(self, content: bytes, pristine: Pristine) -> None:
        super().__init__(io.BytesIO(content))
        self._pristine = pristine

    def find_class(self, module: str, name: str) -> Any:
        self._pristine.restore({name}, [sys.modules.get(module)])
        return super().find_class(module, name)


def _is_library(value: object) -> bool:
    return inspect.ismodule(value) and "-packages" in str(getattr(value.__spec__, "origin", ""))


def _equals_anything(value: object) -> bool:
    if type(value).__module__.partition(".")[0] in ("builtins", "numpy", "pandas"):
        return False
    with contextlib.suppress(Exception):
        return (value == object()) is True
    return False
