"""The notebook's side of otter's cases.

Most cases run in the judge. They get copies of the notebook's data, and since otter would have
given them the data itself, a change to a copy or to its original is carried over to the other.
The few cases that cannot run there are run here, and only say what they printed or raised.
"""

import builtins
import contextlib
import inspect
import pickle
import pkgutil
import random
import sys
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, MappingView
from typing import Any

import numpy as np
import pandas as pd

from autograder.sandbox.protocol import in_place
from autograder.sandbox.protocol.encode import ByReference, fingerprint
from autograder.sandbox.runtime import doctests, objects, print_options, stubs, tracebacks
from autograder.sandbox.runtime.calls import Calls

_COPIED_AS = (
    *(Counter, OrderedDict, defaultdict, deque, dict, list, set, tuple, str, int),
    *(np.ndarray, pd.DataFrame, pd.Series),
)


class OtterCases:
    def __init__(self, calls: Calls) -> None:
        self._calls = calls
        self._attributes: set[str] = set()
        self._fingerprints: dict[int, bytes] = {}  # of the data that the judge has copies of
        self.operations: dict[str, Callable[..., object]] = {
            "begin case": self._begin,
            "variables": self._variables,
            "synced call": self._synced_call,
            "doctest": self._doctest,
            "function": self._function,
        }

    def _begin(
        self, subjects: list[str], libraries: dict[str, list[str]], attributes: set[str]
    ) -> dict[str, object]:
        """Start a case, and say how the notebook stands.

        `libraries` has the things that each name may stand for, and `attributes` are the
        attribute names in the case.
        """
        objects.forget_all()
        self._fingerprints.clear()
        self._attributes, found = attributes, self._calls.namespace
        unwritten = [name for name in subjects if stubs.is_stub(found.get(name, ...))]
        return {
            "unwritten": {name: name in found for name in unwritten},
            "chosen": [
                path
                for name, paths in libraries.items()
                for path in paths
                if name in found and found[name] is _if_imported(path)
            ],
            "options": print_options.changed(),
        }

    def _variables(self, names: list[str]) -> dict[str, object]:
        found = self._calls.namespace
        return {name: self._export(found[name]) for name in names if name in found}

    def _export(self, value: object) -> tuple[object, int | None]:
        """The value, and its key if it is data that can change."""
        if self._loses_something(value):
            return ByReference(value), None
        key = objects.key_of(value) if in_place.is_mutable(value) else None
        return ByReference(value, only_if_too_large=True), key

    def _loses_something(self, value: object) -> bool:
        """Whether a copy, which is of a base type, would lack an attribute that the case uses."""
        base = next((kind for kind in _COPIED_AS if issubclass(type(value), kind)), None)
        if base is None or base is type(value):
            return isinstance(value, MappingView)
        extra = self._attributes.difference(dir(base), getattr(value, "_fields", ()))
        return any(hasattr(value, name) for name in extra)

    def _synced_call(
        self, changes: dict[int, object], copied: list[int], generators: dict[str, Any], *call: Any
    ) -> object:
        """Take in the case's changes, make the call, and return its value and its changes."""
        for key, value in changes.items():
            in_place.overwrite(objects.kept(key), value)
        for name, state in generators.items():
            (np.random.set_state if name == "numpy" else random.setstate)(state)
        for key in changes.keys() | (set(copied) - self._fingerprints.keys()):
            self._fingerprints[key] = fingerprint(objects.kept(key))
        value = self._calls.call(*call)
        now = {key: fingerprint(objects.kept(key)) for key in copied}
        changed = {key: objects.kept(key) for key in now if now[key] != self._fingerprints[key]}
        self._fingerprints |= now
        return self._export(value), changed

    def _globals(self, own: set[str], imports: dict[str, str]) -> dict[str, Any]:
        """The notebook's names, but for built-ins that are not its `own`, and libraries."""
        names = {
            name: value
            for name, value in self._calls.namespace.items()
            if name in own or name not in vars(builtins)
        }
        for name, path in imports.items():
            with contextlib.suppress(ImportError, AttributeError):
                names[name] = pkgutil.resolve_name(path)
        return names | {"__builtins__": dict(vars(builtins)), "__name__": "__main__"}

    def _function(self, own: set[str], imports: dict[str, str], pickled: bytes) -> bool:
        names, function = self._globals(own, imports), pickle.loads(pickled)
        parameters = inspect.signature(function).parameters
        outcome = function(**{p: names if p == "env" else names.get(p) for p in parameters})
        return outcome is not False and outcome is not np.False_

    def _doctest(self, own: set[str], imports: dict[str, str], sources: list[str]) -> list[object]:
        names = self._globals(own, imports)
        results = [doctests.run_example(source, names) for source in sources]
        return [(outputs, error and tracebacks.describe(error)) for outputs, error in results]


def _if_imported(path: str) -> object:
    is_imported = path.partition(".")[0] in sys.modules
    return pkgutil.resolve_name(path) if is_imported else object()
