"""A notebook's classes, as a test holds them.

The notebook says which classes each of its own derives from, and may lie. So a library's class is
only ever named here, for `isinstance`: it is not imported, called or instantiated on that word.
"""

import functools
import operator
import re
import sys
import types
from collections import deque
from typing import Any

import pandas as pd

from autograder.judge.objects import proxy
from autograder.judge.objects.link import Link, Owner, link_of
from autograder.judge.objects.proxy import Proxy
from autograder.sandbox.protocol.message import Malformed, ObjectRef, class_name

_MAX_CLASSES = 1000  # in one test
_MAX_LINEAGE = 50
_NOT_LIBRARIES = "__main__", "_pytest", "autograder", "builtins", "hypothesis", "pytest"
# What `inspect` looks for. Nothing can derive from these, and no data can build one.
_FINAL = {
    class_name(kind): kind
    for kind in (
        *(types.GeneratorType, types.CoroutineType, types.FunctionType, types.CodeType),
        *(re.Pattern, re.Match),
    )
}
_CONTAINERS = {class_name(kind): kind for kind in (list, dict, set, deque)}
_TABLES = pd.DataFrame, pd.Series, pd.Index, pd.api.extensions.ExtensionArray  # cross as copies


class _Plain:
    """Stops `__init_subclass__` before it reaches a library's class."""

    def __init_subclass__(cls) -> None:
        pass


class _EqualsType(type):
    """Makes `type(student.Model) == type` true."""

    def __eq__(cls, other: object) -> bool:
        return other is cls or other is type

    def __ne__(cls, other: object) -> bool:
        return not cls == other

    __hash__ = type.__hash__


class ProxyClass(type, metaclass=_EqualsType):
    """The type of a proxy for a class. It equals any class of the same module and name."""

    def mro(cls) -> list[type]:
        *own, last = super().mro()
        named = type.__getattribute__(cls, "__dict__").get("__library_classes__", ())
        return [*own[:2], *named, *(kind for kind in own[2:] if kind not in named), last]

    def __call__(cls, /, *arguments: object, **keywords: object) -> Any:
        return _link(cls).owner.call(cls, arguments, keywords)

    def __getattribute__(cls, name: str) -> Any:
        if name == "__signature__":
            return proxy.signature(cls, _link(cls))
        if name.startswith("__") or name == "mro":
            return super().__getattribute__(name)
        return proxy.attribute(cls, _link(cls), name)

    def __setattr__(cls, name: str, value: object) -> None:
        _link(cls).owner.apply(f"{_link(cls).label}.{name} = ...", setattr, cls, name, value)

    def __getitem__(cls, key: object) -> Any:
        return _link(cls).owner.apply(f"{_link(cls).label}[...]", operator.getitem, cls, key)

    def __iter__(cls) -> Any:
        return _link(cls).owner.apply(_link(cls).label, iter, cls)

    def __eq__(cls, other: object) -> bool:
        return isinstance(other, type) and _lineage(cls)[0] == _lineage(other)[0]

    def __ne__(cls, other: object) -> bool:
        return not cls == other

    __hash__ = type.__hash__

    def __instancecheck__(cls, instance: object) -> bool:
        return issubclass(type(instance), cls)

    def __subclasscheck__(cls, other: type) -> bool:
        return _lineage(cls)[0] in _lineage(other)


class Proxies:
    """Makes one test's proxies for one notebook. An object always gets the same proxy."""

    def __init__(self, owner: Owner) -> None:
        self._owner = owner
        self._classes: dict[int, tuple[type, type]] = {}
        self._objects: dict[int, Proxy] = {}

    def get(self, ref: ObjectRef, label: str) -> object:
        if ref.class_key not in self._classes:
            if len(self._classes) >= _MAX_CLASSES:
                raise Malformed("too many classes")
            self._classes[ref.class_key] = self._make_classes(ref)
        class_proxy, proxy_type = self._classes[ref.class_key]
        if ref.key == ref.class_key:
            return class_proxy
        if ref.key not in self._objects:
            made: Proxy = object.__new__(proxy_type)
            self._objects[ref.key] = made
            object.__setattr__(made, "__link__", Link(self._owner, ref, label))
        return self._objects[ref.key]

    def _make_classes(self, ref: ObjectRef) -> tuple[type, type]:
        """Return the proxy for the class, and the type of the proxies for its instances.

        The first has the library's classes in its MRO, and is the `__class__` of each instance,
        which `isinstance` consults. The second has none, so none of their code runs on a proxy.
        """
        lineage = ref.lineage.split()[:_MAX_LINEAGE] or ["builtins:object"]
        module, _, qualified = lineage[0].partition(":")
        name = qualified.rpartition(".")[2]
        own = ObjectRef(ref.class_key, "type", (), ref.class_key, " ".join(lineage))
        shared = {
            "__class_link__": Link(self._owner, own, name),
            "__module__": module,
            "__qualname__": qualified,
        }
        containers = [_CONTAINERS[each] for each in lineage if each in _CONTAINERS][:1]
        named = {"__library_classes__": list(dict.fromkeys(filter(None, map(_loaded, lineage))))}
        class_proxy = ProxyClass(name, (_Plain, *containers), shared | named)
        members = {
            "__slots__": (),
            "__class__": _FINAL.get(lineage[0], class_proxy),
            "__dict__": _remote_property("__dict__"),
            "__doc__": _remote_property("__doc__"),
            "__hash__": object.__hash__,
            **_special_methods(ref.specials.split()),
        }
        return class_proxy, ProxyClass(name, (Proxy,), shared | members)


def _special_methods(names: list[str]) -> dict[str, object]:
    methods = {f"__{name}__": proxy.SPECIALS[name] for name in names if name in proxy.SPECIALS}
    return {**methods, "__ne__": proxy.NOT_EQUAL} if "eq" in names else {**methods}


def _remote_property(name: str) -> property:
    def get(self: Proxy) -> Any:
        link = self.__link__
        return link.owner.apply(f"{link.label}.{name}", getattr, self, name, record=False)

    return property(get)


def _loaded(name: str) -> type | None:
    """The library class of that name, if the judge has it and it is written in plain Python."""
    module, _, qualified = name.partition(":")
    if module.partition(".")[0] in _NOT_LIBRARIES or module not in sys.modules:
        return None
    kind: Any = vars(sys.modules[module]).get(qualified)
    if not issubclass(type(kind), type) or issubclass(kind, _TABLES):
        return None
    # Compiled code that is told `isinstance` would read a proxy's memory as its own structure.
    return kind if _has_plain_layout(kind) else None


@functools.cache
def _has_plain_layout(kind: type) -> bool:
    """Python checks this of every class in an MRO."""
    try:
        ProxyClass("Trial", (_Plain,), {"__library_classes__": [kind]})
    except TypeError:
        return False
    return kind is not object


def _link(kind: type) -> Link:
    link = link_of(kind)
    if link is None:
        raise TypeError("a test cannot derive a class from one of the notebook's")
    return link


def _lineage(kind: type) -> list[str]:
    link = link_of(kind)
    return link.ref.lineage.split() if link else [class_name(each) for each in kind.__mro__]
