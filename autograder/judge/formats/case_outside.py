"""Sets the judge up to run a case: its names, its folder, its limits and its state."""

import builtins
import contextlib
import io
import pkgutil
import random
import sys
import warnings
from collections import ChainMap
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import FunctionType
from typing import Any
from unittest import mock

import numpy as np

from autograder.judge.formats.case_placement import Home, Placement
from autograder.judge.formats.case_scope import Scope
from autograder.judge.formats.case_source import CaseSource
from autograder.judge.objects.errors import Stopped
from autograder.judge.objects.link import link_of
from autograder.judge.objects.synced import SyncedClient
from autograder.judge.own_limits import cpu_limit, memory_limit
from autograder.sandbox.runtime import print_options

NAMESPACE_WORDS = {"globals", "locals", "vars", "dir", "env"}

_MAX_RANGE = 10**9
_MAX_OPTION = 10_000
_TEXT_WORDS = {"str", "repr", "format", "to_string", "array2string"}


class NotebookNames(Mapping[str, Any]):
    """The notebook's global names, fetched as they are used: otter's `env`."""

    def __init__(self, student: SyncedClient, label: str) -> None:
        self._student, self._label = student, label

    def __getitem__(self, name: str) -> Any:
        self._student.reads = None  # no snapshot can foresee this
        found = self._student.variables(self._label, [name])
        if name not in found:
            self._student.undefined.add(name)
        return found[name]

    def __iter__(self) -> Iterator[str]:
        self._student.reads = None
        return iter(self._student.names(self._label))

    def __len__(self) -> int:
        return sum(1 for _ in self)


class Outside:
    """One attempt's surroundings."""

    def __init__(
        self, student: SyncedClient, label: str, source: CaseSource, placement: Placement
    ) -> None:
        self._student, self._label = student, label
        self._source, self._placement = source, placement
        self.notebook = NotebookNames(student, label)

    @contextlib.contextmanager
    def running(self, folder: Path | None, options: print_options.Options) -> Iterator[None]:
        """Hold the case to the student's limits, and undo what it does to the judge's state."""
        quota = self._student.quota
        with contextlib.ExitStack() as stack:
            stack.enter_context(warnings.catch_warnings(action="ignore"))
            stack.enter_context(np.errstate(**np.geterr()))
            stack.enter_context(contextlib.redirect_stdout(io.StringIO()))
            stack.enter_context(print_options.using({}))
            with contextlib.suppress(TypeError, ValueError):
                print_options.apply(self._safe(options))
            stack.enter_context(self._sharing_seeds("numpy", np.random))
            stack.enter_context(self._sharing_seeds("python", random))
            if folder:
                stack.enter_context(_in_folder(folder))
            stack.enter_context(memory_limit(quota.memory))
            stack.enter_context(cpu_limit(lambda: quota.seconds, self._overran))
            try:
                yield
            except MemoryError:
                self._student.stop(Stopped(self._label, quota.out_of_memory, fatal=True))
                raise
            finally:
                self._student.finish(self._label)

    def names(self, scope: Scope, chosen: dict[str, str], folder: Path | None) -> dict[str, Any]:
        """The value of each name in the scope. `chosen` are the alternatives that are meant."""
        names = self._student.variables(self._label, scope.variables)
        for name, path in (scope.imports | chosen).items():
            with (
                contextlib.suppress(ImportError, AttributeError),
                _in_folder(folder) if folder else contextlib.nullcontext(),
            ):
                names[name] = self._resolve(path)
        return names

    def with_builtins(self, names: dict[str, Any]) -> dict[str, Any]:
        """Make `names` the globals of a case."""
        own: dict[str, Any] = {"range": self._range, "type": _type}
        replaced = {name: own[name] for name in own if self._source.only_calls(name)}
        everything = ChainMap(names, self.notebook)  # type: ignore[arg-type]
        replaced["globals"] = lambda: everything
        if not any(call.args for call in self._source.calls if _is_call_of_namespace(call)):
            replaced |= {"locals": lambda: everything, "vars": lambda: everything}
            replaced["dir"] = lambda: sorted(everything)
        names["__builtins__"] = vars(builtins) | replaced | {"__import__": self._import}
        names["__name__"] = "__main__"
        return names

    def rebuild(self, function: FunctionType) -> FunctionType:
        """Give a test function, and the helpers in its file, the globals of a case."""
        names = self.with_builtins(dict(function.__globals__))

        def rebuilt(old: FunctionType) -> FunctionType:
            new = FunctionType(old.__code__, names, old.__name__, old.__defaults__, old.__closure__)
            new.__kwdefaults__ = old.__kwdefaults__
            return new

        for name, value in function.__globals__.items():
            if type(value) is FunctionType and value.__globals__ is function.__globals__:
                names[name] = rebuilt(value)
        for imported, path in self._source.imports.items():
            name = imported.partition(".")[0]
            if name in names and self._placement.home(path) is Home.NOTEBOOK:
                found = self._resolve(path)
                names[name] = found if name == imported else self._resolve(name)
        return rebuilt(function)

    def _sharing_seeds(self, name: str, module: Any) -> contextlib.AbstractContextManager[object]:
        """Reset a global generator. When the case seeds it, the notebook's is to follow."""
        (real := module.seed)(0)

        def seed(*arguments: object, **keywords: object) -> None:
            real(*arguments, **keywords)
            self._student.seeded.add(name)

        return mock.patch.object(module, "seed", seed)

    def _resolve(self, path: str) -> Any:
        if self._placement.home(path) is Home.NOTEBOOK:
            return self._student.apply(path, pkgutil.resolve_name, path, record=False)
        return pkgutil.resolve_name(path)

    def _import(
        self, name: str, _: Any = None, __: Any = None, parts: Any = (), level: int = 0
    ) -> Any:
        """Compiled code imports through this too, with a list for `parts`."""
        if not isinstance(parts, list) and self._placement.home(name) is Home.NOTEBOOK:
            return self._student.apply(name, __import__, name, None, None, parts, record=False)
        return __import__(name, None, None, parts, level)

    def _range(self, *arguments: int) -> range:
        """A loop in C, as in `sum(range(answer))`, cannot be interrupted once it has begun."""
        numbers = range(*arguments)
        if numbers[_MAX_RANGE:]:
            raise self._student.stop(Stopped(self._label, "gave too large a number", fatal=True))
        return numbers

    def _overran(self) -> Stopped:
        if connection := self._student.connection:  # which may be halfway through a message
            connection.process.close()
        why = f"was still computing after {self._student.quota.seconds:.3g} seconds"
        return self._student.stop(Stopped(self._label, why, fatal=True))

    def _safe(self, options: print_options.Options) -> print_options.Options:
        """The notebook's print options, less any that could make two texts of the case equal."""
        makes_text = not self._source.words.isdisjoint(_TEXT_WORDS)
        safe = {}
        for name in options.keys() & print_options.DEFAULT.keys():
            value = options[name]
            if type(value) in (int, float):
                value = int(min(value, _MAX_OPTION))
            is_scalar = value is None or type(value) in (bool, int, str)
            if not makes_text or (is_scalar and name != "edgeitems"):
                safe[name] = value
        return safe


@contextlib.contextmanager
def _in_folder(folder: Path) -> Iterator[None]:
    """Let code open and import the files in `folder`."""
    sys.path.append(str(folder))
    try:
        with contextlib.chdir(folder):
            yield
    finally:
        sys.path.remove(str(folder))


def _type(*arguments: Any) -> Any:
    """For a proxy, the very class that the case has under the class's name."""
    is_proxy = len(arguments) == 1 and link_of(arguments[0])
    return arguments[0].__class__ if is_proxy else type(*arguments)


def _is_call_of_namespace(call: Any) -> bool:
    return getattr(call.func, "id", "") in NAMESPACE_WORDS
