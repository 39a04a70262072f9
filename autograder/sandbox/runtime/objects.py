"""The objects that a test refers to by key, and what its proxies can ask to have done to them.

The judge names these functions in its requests, so it imports this module too.
"""

import contextlib
import inspect
import numbers
from collections import UserString
from collections.abc import Iterator, Mapping, Sequence, Set
from types import FunctionType
from typing import Any

import numpy as np

from autograder.sandbox.protocol.message import ObjectRef, class_name

BINARY = (
    *("add", "sub", "mul", "matmul", "truediv", "floordiv", "mod", "pow"),
    *("and", "or", "xor", "lshift", "rshift"),
)
_SPECIALS = (
    *BINARY,
    *(f"{prefix}{name}" for name in BINARY for prefix in "ri"),
    *("eq", "lt", "le", "gt", "ge", "hash", "bool", "neg", "pos", "abs", "invert", "round"),
    *("int", "float", "complex", "index", "array", "call", "enter", "exit", "contains"),
    *("len", "iter", "next", "reversed", "getitem", "setitem", "delitem"),
)

_objects: dict[int, object] = {}
_keys: dict[int, int] = {}  # by `id`
_descriptions: dict[int, tuple[str, str]] = {}  # by the key of a class


def forget_all() -> None:
    for table in _objects, _keys, _descriptions:
        table.clear()


def kept(key: int) -> object:
    return _objects[key]


def key_of(value: object) -> int:
    """Keep `value`, and return its key. An object has one key, so a test can tell it again."""
    if id(value) not in _keys:
        adopt(len(_objects), value)
    return _keys[id(value)]


def adopt(key: int, value: object) -> object:
    """Keep `value` under a given key. Those that the judge chooses are negative."""
    _objects[key], _keys[id(value)] = value, key
    return value


def keep(value: Any) -> ObjectRef:
    kind = value if issubclass(type(value), type) else type(value)
    if (class_key := key_of(kind)) not in _descriptions:
        _descriptions[class_key] = _describe(kind)
    code = value.__code__ if type(value) is FunctionType else None
    parameters = code.co_varnames[: code.co_argcount] if code else ()
    name = type(value).__name__
    return ObjectRef(key_of(value), name, parameters, class_key, *_descriptions[class_key])


def _describe(kind: type) -> tuple[str, str]:
    members = {
        name: member
        for base in reversed(kind.__mro__[:-1])  # without `object`
        for name, member in vars(base).items()
    }
    specials = (name for name in _SPECIALS if members.get(f"__{name}__") is not None)
    return " ".join(map(class_name, kind.__mro__)), " ".join(specials)


def as_data(value: Any) -> list[object]:
    """The number, text, array or container that `value` behaves as, in a list; or no item."""
    with contextlib.suppress(TypeError, ValueError):  # such as a formula with unknowns in it
        if isinstance(value, Mapping):
            return [dict(value)]
        if isinstance(value, Set):
            return [set(value)]
        if isinstance(value, str | UserString):
            return [str(value)]
        if isinstance(value, Sequence):
            return [tuple(value) if isinstance(value, tuple) else list(value)]
        if hasattr(type(value), "__array__"):
            return [np.asarray(value)]
        if isinstance(value, numbers.Integral):
            return [int(value)]
        if hasattr(type(value), "__float__"):
            return [float(value)]
    return []


def next_item(iterator: Iterator[object]) -> list[object]:
    """The next item in a list, or an empty list at the end."""
    try:
        return [next(iterator)]
    except StopIteration:
        return []


def leave(manager: Any, error: BaseException | None) -> bool:
    """End a `with` block. Return whether the manager suppresses the error."""
    return bool(manager.__exit__(type(error) if error else None, error, None))


def signature(function: Any) -> list[tuple[str, int, list[object]]]:
    """Each parameter's name, its kind, and its default in a list if it has one."""
    return [
        (each.name, int(each.kind), [] if each.default is each.empty else [each.default])
        for each in inspect.signature(function).parameters.values()
    ]


def clone(estimator: object) -> object:
    from sklearn import base

    return base.clone(estimator, safe=False)
