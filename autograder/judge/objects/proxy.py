"""Proxies: a notebook's objects that are not data, as a test holds them.

Each use of a proxy is a request to the notebook's process, with one exception. An object is never
asked how it compares with the test's data, or it could say yes to anything. It is turned into the
data that it behaves as, and that is compared here.
"""

import copy
import inspect
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from autograder.judge.objects.link import Link, Linked, link_of
from autograder.sandbox.runtime import objects

__tracebackhide__ = True

# No others: NumPy would trust `__array_interface__` with an address, and `typing` would evaluate
# the text in `__annotations__`.
_SPECIAL_ATTRIBUTES = {
    *("__name__", "__qualname__", "__code__", "__defaults__", "__kwdefaults__"),
    *("__sklearn_tags__", "__sklearn_is_fitted__"),
}
_PROBED = "_typ", "_as_parameter_"  # by pandas and ctypes
_COMPARING_METHODS = {
    *("allclose", "between", "compare", "endswith", "eq", "equal", "equals", "isclose", "isin"),
    *("issubset", "issuperset", "startswith", "symmetric_difference"),
}
_SCALING = "mul", "matmul", "pow"  # no tolerance check gives these its expected value


class Proxy(Linked):
    """Each class of the notebook's has a subclass of this, with the `SPECIALS` that it has."""

    __slots__ = ()

    def __getattr__(self, name: str) -> Any:
        link = self.__link__
        if name in _COMPARING_METHODS and not link.owner.permits("operand"):
            return getattr(_data_instead(self, AttributeError), name)
        return attribute(self, link, name)

    def __setattr__(self, name: str, value: object) -> None:
        _apply(self, f"{{}}.{name} = ...", setattr, self, name, value)

    def __delattr__(self, name: str) -> None:
        _apply(self, f"del {{}}.{name}", delattr, self, name)

    def __repr__(self) -> str:
        return _text(self, repr)

    def __str__(self) -> str:
        return _text(self, str)

    def __format__(self, style: str) -> str:
        return _text(self, format, style)

    def __bool__(self) -> bool:
        link = self.__link__
        if not {"bool", "len"}.isdisjoint(link.ref.specials.split()):
            return _apply(self, "bool({})", bool, self) is True
        if not link.owner.permits("truth"):
            raise TypeError(f"`{link.label}` is {describe(self)}, which is neither True nor False")
        return True

    def __copy__(self) -> Any:
        return _apply(self, "{}", copy.copy, self)

    def __deepcopy__(self, memo: object) -> Any:
        return _apply(self, "{}", copy.deepcopy, self)

    def __sklearn_clone__(self) -> Any:
        return _apply(self, "{}", objects.clone, self)

    def __dir__(self) -> Any:
        return _apply(self, "dir({})", dir, self)

    @property
    def __signature__(self) -> inspect.Signature:
        return signature(self, self.__link__)


def attribute(proxy: object, link: Link, name: str) -> Any:
    if name in _PROBED or (name.startswith("__") and name not in _SPECIAL_ATTRIBUTES):
        raise AttributeError(name)
    is_public = not name.startswith("_")
    return link.owner.apply(f"{link.label}.{name}", getattr, proxy, name, record=is_public)


def signature(proxy: object, link: Link) -> inspect.Signature:
    parameters = link.owner.apply(link.label, objects.signature, proxy, record=False)
    return inspect.Signature([
        inspect.Parameter(name, kind, default=default[0] if default else inspect.Parameter.empty)
        for name, kind, default in parameters
    ])  # fmt: skip


def as_data(value: Any) -> Any:
    """The data that a proxy's object behaves as, if there is any. Otherwise `value` itself."""
    if not issubclass(type(value), Proxy) or not value.__link__.owner.is_open:
        return value
    found = _apply(value, "{}", objects.as_data, value, record=False)
    return found[0] if type(found) is list and found and not link_of(found[0]) else value


def describe(proxy: object) -> str:
    """Name a proxy's class, without a request."""
    link = link_of(proxy)
    assert link
    return f"<{link.ref.type_name} object>"


def _apply(proxy: Proxy, label: str, function: Any, *arguments: object, record: bool = True) -> Any:
    """`label` has `{}` where the proxy's own label goes."""
    link = proxy.__link__
    label = label.replace("{}", link.label, 1)
    return link.owner.apply(label, function, *arguments, record=record)


def _text(proxy: Proxy, function: Callable[..., str], *style: str) -> str:
    if not proxy.__link__.owner.is_open:
        return describe(proxy)
    text = _apply(proxy, f"{function.__name__}({{}})", function, proxy, *style, record=False)
    return text if type(text) is str else describe(proxy)


def _data_instead(proxy: Proxy, error: type[Exception] = TypeError) -> Any:
    """The proxy as data, for an operation that its object may not be trusted with."""
    proxy.__link__.owner.has_kept_back = True
    if (data := as_data(proxy)) is proxy:
        raise error(f"`{proxy.__link__.label}` is {describe(proxy)}, and data was needed")
    return data


def _is_sibling(proxy: Proxy, other: object) -> bool:
    """Whether `other` belongs to the same notebook."""
    link = link_of(other)
    return link is not None and link.owner is proxy.__link__.owner


def _comparison(function: Callable[[Any, Any], Any]) -> Callable[[Proxy, object], Any]:
    def compare(self: Proxy, other: object) -> Any:
        owner = self.__link__.owner
        if not owner.is_open:
            return NotImplemented
        if _is_sibling(self, other):
            return _apply(self, f"{function.__name__}({{}}, ...)", function, self, other)
        if (data := as_data(self)) is self:
            owner.has_kept_back = True
            return NotImplemented
        return function(data, other)

    return compare


def _operator(name: str, prefix: str) -> Callable[[Proxy, object], Any]:
    """`prefix` is "r" for the reflected form and "i" for the in-place one."""
    function = getattr(operator, f"__i{name}__" if prefix == "i" else f"__{name}__")
    order = -1 if prefix == "r" else 1

    def operate(self: Proxy, other: object) -> Any:
        if name in _SCALING or _is_sibling(self, other) or self.__link__.owner.permits("operand"):
            return _apply(self, f"{name}({{}}, ...)", function, *(self, other)[::order])
        return function(*(_data_instead(self), other)[::order])

    return operate


def _forwarded(function: Any, label: str = "") -> Callable[..., Any]:
    label = label or f"{function.__name__}({{}})"
    return lambda self, *arguments: _apply(self, label, function, self, *arguments)


def _call(self: Proxy, /, *arguments: object, **keywords: object) -> Any:
    return self.__link__.owner.call(self, arguments, keywords)


def _getitem(self: Proxy, key: object) -> Any:
    shown = repr(key) if type(key) in (int, str) else "..."
    return _apply(self, f"{{}}[{shown}]", operator.getitem, self, key)


def _contains(self: Proxy, item: object) -> bool:
    link = self.__link__
    if _is_sibling(self, item) or link.owner.permits("operand"):
        return _apply(self, "... in {}", operator.contains, self, item) is True
    if "iter" in link.ref.specials.split() and as_data(self) is self:
        return item in iter(self)
    return item in _data_instead(self)


def _next(self: Proxy) -> Any:
    label = "{}" if self.__link__.label.endswith("[i]") else "next({})"
    for item in _apply(self, label, objects.next_item, self, record=False):
        return item
    raise StopIteration


def _exit(self: Proxy, kind: object, error: BaseException | None, traceback: object) -> bool:
    """The manager never sees or suppresses a failed assertion."""
    is_failure = error is not None and (
        isinstance(error, AssertionError) or not isinstance(error, Exception)
    )
    told = AssertionError() if is_failure else error
    suppresses = _apply(self, "with {}", objects.leave, self, told, record=False) is True
    if error is None or is_failure or not suppresses:
        return False
    return self.__link__.owner.permits("suppress")


def _array(self: Proxy, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
    if (data := as_data(self)) is self:
        raise TypeError(f"{describe(self)} cannot be turned into an array")
    return np.asarray(data, dtype)


def _hash(self: Proxy) -> Any:
    if not self.__link__.owner.is_open:
        return id(self)
    return _apply(self, "hash({})", hash, self, record=False)


_UNARY = abs, round, int, float, complex, len, operator.neg, operator.pos, operator.invert

# By the names in `ObjectRef.specials`. A proxy has only those that its object has, so that
# `callable`, `iter` and the classes in `collections.abc` tell the truth about it.
SPECIALS: dict[str, Callable[..., Any]] = {
    **{p + name: _operator(name, p) for name in objects.BINARY for p in ("", "r", "i")},
    **{name: _comparison(getattr(operator, name)) for name in ("eq", "lt", "le", "gt", "ge")},
    **{function.__name__: _forwarded(function) for function in _UNARY},
    "index": _forwarded(operator.index),
    "reversed": _forwarded(reversed),
    "iter": _forwarded(iter, "{}[i]"),  # which is what its items are called
    "enter": _forwarded(operator.methodcaller("__enter__"), "{}"),
    "setitem": _forwarded(operator.setitem, "{}[...] = ..."),
    "delitem": _forwarded(operator.delitem, "del {}[...]"),
    "call": _call,
    "getitem": _getitem,
    "contains": _contains,
    "next": _next,
    "exit": _exit,
    "array": _array,
    "hash": _hash,
}
NOT_EQUAL = _comparison(operator.ne)
