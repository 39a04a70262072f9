"""Records the calls that a running notebook makes to its own functions and classes."""

import functools
import inspect
import pickle
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from autograder.drafting.comparison import is_data

_MAX_EXAMPLES, _MAX_METHOD_CALLS = 6, 8
_MAX_BYTES = 20 << 20


@dataclass(frozen=True)
class Argument:
    parameter: str
    is_keyword: bool
    data: bytes = b""  # the pickled value, if it is data
    variable: str = ""  # otherwise the notebook's name for it, if it has one


@dataclass(frozen=True)
class Call:
    method: str  # "" for a call of the function or class itself
    arguments: tuple[Argument, ...]


Example = list[Call]  # one call of a function, or the making and use of one object


class Recorder:
    """Keeps a few different examples of the use of one function or class."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.examples: list[Example] = []
        self._namespace = namespace
        self._count = 0
        self._is_inside = False  # so that recursion, and one method's use of another, are left out
        self._instance: object = None

    def watch(self, name: str) -> None:
        target = self._namespace[name]
        if not isinstance(target, type):
            self._namespace[name] = self._wrapped(target, self._note_call)
            return
        if "__init__" not in vars(target):
            self.examples.append([Call("", ())])
        for method, function in list(vars(target).items()):
            if inspect.isfunction(function) and (method == "__init__" or method[0] != "_"):
                note = functools.partial(self._note_method, method)
                setattr(target, method, self._wrapped(function, note))

    def _wrapped(self, function: Any, note: Callable[..., None]) -> Any:
        @functools.wraps(function)
        def wrapper(*arguments: object, **keywords: object) -> Any:
            if self._is_inside:
                return function(*arguments, **keywords)
            self._is_inside = True
            try:
                note(_positional_names(function), arguments, keywords)
                return function(*arguments, **keywords)
            finally:
                self._is_inside = False

        return wrapper

    def _note_call(self, names: list[str], arguments: Any, keywords: Any) -> None:
        self._count += 1
        is_sampled = self._count <= 3 or self._count.bit_count() == 1  # ever more seldom
        if is_sampled and len(self.examples) < _MAX_EXAMPLES:
            example = [self._call("", names, arguments, keywords)]
            if example not in self.examples:
                self.examples.append(example)

    def _note_method(self, method: str, names: list[str], arguments: Any, keywords: Any) -> None:
        if self._instance is None:
            self._instance = arguments[0]
            self.examples = self.examples or [[]]
        if arguments[0] is self._instance and len(self.examples[0]) < _MAX_METHOD_CALLS:
            method = "" if method == "__init__" else method
            self.examples[0].append(self._call(method, names[1:], arguments[1:], keywords))

    def _call(self, method: str, names: list[str], arguments: Any, keywords: Any) -> Call:
        names = [*names, *(f"value_{n}" for n in range(len(names), len(arguments)))]
        positional = [self._argument(n, v, False) for n, v in zip(names, arguments, strict=False)]
        named = [self._argument(name, value, True) for name, value in keywords.items()]
        return Call(method, (*positional, *named))

    def _argument(self, parameter: str, value: object, is_keyword: bool) -> Argument:
        if (value is None or is_data(value)) and len(data := pickle.dumps(value)) < _MAX_BYTES:
            return Argument(parameter, is_keyword, data)
        names = (name for name, each in self._namespace.items() if each is value and name[0] != "_")
        return Argument(parameter, is_keyword, variable=next(names, ""))


def _positional_names(function: Callable[..., Any]) -> list[str]:
    return list(inspect.getfullargspec(inspect.unwrap(function)).args)
