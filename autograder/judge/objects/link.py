"""What ties a proxy to the object that it stands for."""

from dataclasses import dataclass
from typing import Any, Literal, Protocol

from autograder.sandbox.protocol.message import ObjectRef

# What a student's object may do only if the solution's does it in the same test, since each
# could pass the test without the answer: be given the test's data by an operator or a comparing
# method; count as true with no `__bool__` or `__len__`; and suppress an error in a `with` block.
Permission = Literal["operand", "truth", "suppress"]


class Owner(Protocol):
    """The client of the notebook that holds the object."""

    is_open: bool  # until the test ends
    has_kept_back: bool  # whether an object was denied data that otter would have given it

    def apply(self, label: str, function: Any, *arguments: object, record: bool = True) -> Any:
        """Call a library's `function` in the notebook's process."""

    def call(self, function: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        """Call one of the notebook's functions."""

    def permits(self, permission: Permission) -> bool: ...


@dataclass(frozen=True)
class Link:
    owner: Owner
    ref: ObjectRef
    label: str  # how the test came by the object, such as "fit(X, y).coef_"


def link_of(value: Any) -> Link | None:
    """The link of a proxy for an object or a class, or None for anything else."""
    link: Link | None = None
    if issubclass(type(value), type):
        link = type.__getattribute__(value, "__dict__").get("__class_link__")
    elif issubclass(type(value), Linked):
        link = value.__link__
    return link


class Linked:
    __slots__ = "__link__", "__weakref__"
    __link__: Link
