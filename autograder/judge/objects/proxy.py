"""What tests hold in place of a notebook and its objects. Each use is a request to a process."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from autograder.sandbox.protocol.message import ObjectRef

if TYPE_CHECKING:
    from autograder.judge.objects.clients import NotebookClient

__tracebackhide__ = True


class Namespace:
    """The `student` or `reference` fixture: its attributes are the notebook's global names."""

    def __init__(self, client: "NotebookClient") -> None:
        self._client = client

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self._client.use(name, "name", name)

    def __repr__(self) -> str:
        return "<notebook>"


class Proxy:
    """An object that stayed in its process. It equals only itself, and has no truth value."""

    def __init__(self, client: "NotebookClient", remote: ObjectRef, label: str) -> None:
        self._client, self._remote, self._label = client, remote, label

    def __getattr__(self, name: str) -> Any:
        # Libraries probe for such names, and would trust `__array_interface__` with an address.
        if name.startswith("_"):
            raise AttributeError(name)
        return self._client.use(f"{self._label}.{name}", "attribute", self, name)

    def __call__(self, /, *arguments: object, **keywords: object) -> Any:
        return self._client.call(self, arguments, keywords, echo=False).value

    def __getitem__(self, key: object) -> Any:
        return self._client.use(f"{self._label}[{key!r}]", "item", self, key)

    def __len__(self) -> Any:
        return self._client.use(f"len({self._label})", "length", self)

    def __iter__(self) -> Iterator[Any]:
        iterator = self._client.ask(self._label, "iterate", self)
        while found := self._client.ask(f"next({self._label})", "next", iterator):
            yield found[0]

    def __bool__(self) -> bool:
        raise TypeError(f"`{self._label}` is {self!r}, which is neither True nor False")

    def __repr__(self) -> str:
        return f"<{self._remote.type_name} object>"


@dataclass(frozen=True)
class Record:
    value: Any
    printed: str
    changed: tuple[str, ...] = ()  # the names of the arguments that the call modified


def record(function: Proxy, /, *arguments: object, **keywords: object) -> Record:
    """Call a student's function, and see also what it printed and which arguments it changed."""
    if not isinstance(function, Proxy):
        raise TypeError(f"a function was needed, not {type(function).__name__}")
    return function._client.call(function, arguments, keywords, echo=True)
