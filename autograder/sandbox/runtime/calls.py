"""What a test can do to the notebook: fetch a name, and use an object that stayed behind."""

import inspect
import operator
import pkgutil
from collections.abc import Callable, Iterator
from types import FunctionType
from typing import Any

from autograder.sandbox import limits
from autograder.sandbox.protocol.message import ObjectRef
from autograder.sandbox.runtime import randomness, stubs
from autograder.sandbox.runtime.forbidden_calls import ForbiddenCallDetector

_kept: list[object] = []


def keep(value: object) -> ObjectRef:
    _kept.append(value)
    code = value.__code__ if type(value) is FunctionType else None
    parameters = code.co_varnames[: code.co_argcount] if code else ()
    return ObjectRef(len(_kept) - 1, type(value).__name__, parameters)


def kept(key: int) -> object:
    """What a handle in a request is unpickled by."""
    return _kept[key]


class Missing(Exception):
    """The argument is whether the name exists, but is still a stub."""


class Calls:
    def __init__(self, namespace: dict[str, Any]) -> None:
        self.namespace = namespace
        self._detector = ForbiddenCallDetector()
        self.operations: dict[str, Callable[..., object]] = {
            "begin": self._begin,
            "names": self._names,
            "name": self._name,
            "call": self._call,
            "call named": lambda name, arguments, keywords: namespace[name](*arguments, **keywords),
            "attribute": getattr,
            "item": operator.getitem,
            "length": len,
            "iterate": iter,
            "next": self._next,
            "locate": _locate,
        }

    def _begin(self, forbidden: dict[tuple[str, str], str], withheld: int) -> None:
        _kept.clear()
        limits.withhold_memory(withheld)
        self._detector.forbid(forbidden)
        randomness.reset()

    def _names(self) -> list[str]:
        names = [name for name, value in self.namespace.items() if not stubs.is_stub(value)]
        return [name for name in names if isinstance(name, str)]

    def _name(self, name: str) -> object:
        if name not in self.namespace:
            raise Missing(False)
        if stubs.is_stub(self.namespace[name]):
            raise Missing(True)
        return self.namespace[name]

    def _call(
        self, function: Any, arguments: tuple[Any, ...], keywords: dict[str, Any], echo: bool
    ) -> object:
        with self._detector:
            value = function(*arguments, **keywords)
        return (value, [*arguments, *keywords.values()]) if echo else value

    def _next(self, iterator: Iterator[object]) -> list[object]:
        with self._detector:
            for value in iterator:
                return [value]
        return []


def _locate(name: str) -> tuple[str, str]:
    """Where a function or class is defined, which is the same under every alias."""
    found = inspect.unwrap(pkgutil.resolve_name(name))
    return found.__module__.partition(".")[0], found.__qualname__
