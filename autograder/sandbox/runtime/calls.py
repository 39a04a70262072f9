"""What a test can ask of the notebook: to begin, to look up a name, and to call a function."""

import importlib
import inspect
import pkgutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from autograder.sandbox import limits
from autograder.sandbox.runtime import objects, randomness, stubs
from autograder.sandbox.runtime.forbidden_calls import ForbiddenCallDetector


class Missing(Exception):
    """The argument is whether the name exists, but is still a stub."""


class Calls:
    def __init__(self, namespace: dict[str, Any]) -> None:
        self.namespace = namespace
        self.folder = Path()  # where the notebook started
        self._test_files: list[Path] = []
        self._detector = ForbiddenCallDetector()
        self.operations: dict[str, Callable[..., object]] = {
            "begin": self._begin,
            "files": self._set_files,
            "names": self._names,
            "name": self._name,
            "call": self.call,
            "call named": self._call_named,
            "locate": _locate,
        }

    def _begin(self, forbidden: dict[tuple[str, str], str], unused_memory: int) -> None:
        """Start a pytest test."""
        objects.forget_all()
        limits.withhold_memory(unused_memory)
        self._detector.forbid(forbidden)
        randomness.reset()

    def _set_files(self, files: dict[str, bytes]) -> None:
        """Write the withheld files that a test needs, in place of the last test's."""
        while self._test_files:
            self._test_files.pop().unlink(missing_ok=True)
        for name, content in files.items():
            self._test_files.append(path := self.folder / name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        importlib.invalidate_caches()

    def _names(self) -> list[str]:
        names = [name for name, value in self.namespace.items() if not stubs.is_stub(value)]
        return [name for name in names if isinstance(name, str)]

    def _name(self, name: str) -> object:
        if name not in self.namespace:
            raise Missing(False)
        if stubs.is_stub(self.namespace[name]):
            raise Missing(True)
        return self.namespace[name]

    def call(
        self, function: Any, arguments: list[Any], keywords: dict[str, Any], echo: bool = False
    ) -> object:
        """With `echo`, also return the arguments as the call left them."""
        with self._detector:
            value = function(*arguments, **keywords)
        return (value, [*arguments, *keywords.values()]) if echo else value

    def _call_named(self, name: str, arguments: list[Any], keywords: dict[str, Any]) -> object:
        return self.namespace[name](*arguments, **keywords)


def _locate(name: str) -> tuple[str, str]:
    """Where a function or class is defined, which is the same under every alias.

    For a module, return its full name and "".
    """
    found = inspect.unwrap(pkgutil.resolve_name(name))
    if inspect.ismodule(found):
        return found.__name__, ""
    return found.__module__.partition(".")[0], found.__qualname__
