"""The exceptions that a test meets when it uses a notebook."""

from dataclasses import dataclass
from typing import Any

import pytest

from autograder.judge.execution.replies import Raised, known_exception
from autograder.judge.objects.link import Owner
from autograder.results import printable

_MAX_LINEAGE = 20


class Stopped(pytest.fail.Exception):  # type: ignore[misc,name-defined]
    """Fails the test. It is not an `Exception`, so `pytest.raises` cannot take it for one."""

    def __init__(
        self, label: str, why: str, *, fatal: bool = False, quotes_notebook: bool = False
    ) -> None:
        """`why` finishes "Your code ...". It is `fatal` if the process crashed or met a limit."""
        super().__init__(f"`{label}` {why}.")
        self.label, self.why = label, why
        self.fatal, self.quotes_notebook = fatal, quotes_notebook


class Unmet(AssertionError):
    """Raised by one of our helpers, with a message that gives no expected value away."""


class PartialCredit(Unmet):
    def __init__(self, message: str, share: float) -> None:
        super().__init__(message)
        self.share = share


class MissingName(AttributeError):
    def __init__(self, name: str, *, is_stub: bool) -> None:
        super().__init__(f"`{name}` is {'not written yet' if is_stub else 'not defined'}.")
        self.wanted, self.is_stub = name, is_stub


@dataclass(frozen=True)
class Origin:
    """Which notebook raised an exception, and its report."""

    owner: Owner
    raised: Raised


def origin_of(error: BaseException | None) -> Origin | None:
    """None unless `error` stands for an exception that a notebook's code raised."""
    return vars(error).get("__origin__") if error else None


class _Message(str):
    """The text of an exception, which `KeyError` must not put in quotes a second time."""

    __repr__ = str.__str__


class _Copied(Exception):
    """The base of the classes that are made to match a notebook's."""

    def __init__(self, *arguments: object) -> None:
        self.args = arguments

    __str__ = BaseException.__str__

    def __getattr__(self, name: str) -> Any:
        origin = origin_of(self)
        instance = origin.raised.instance if origin and origin.owner.is_open else None
        if name.startswith("_") or instance is None:
            raise AttributeError(name)
        return getattr(instance, name)


class ExceptionClasses:
    """Real classes that match one notebook's exceptions, since `except` takes no proxy."""

    def __init__(self, owner: Owner) -> None:
        self._owner = owner
        self._by_name: dict[str, type[Exception]] = {}

    def get(self, lineage: list[str]) -> type[Exception]:
        """The class for an MRO of "module:name" entries."""
        ancestors: list[type[Exception]] = [Exception]
        for name in reversed(lineage[:_MAX_LINEAGE]):
            if name not in self._by_name:
                self._by_name[name] = _class(name, ancestors)
            ancestors.insert(0, self._by_name[name])
        return ancestors[0]

    def error(self, raised: Raised) -> Exception:
        error = self.get(raised.types)(_Message(printable(raised.message)))
        vars(error)["__origin__"] = Origin(self._owner, raised)
        return error


def _class(name: str, ancestors: list[type[Exception]]) -> type[Exception]:
    module, _, qualified = name.partition(":")
    known = known_exception(name)
    if name in ("builtins:object", "builtins:BaseException"):
        return Exception
    if known and module == "builtins" and _takes_a_message(known):
        return known
    own = [kind for kind in ancestors if issubclass(kind, _Copied)]
    real = [kind for kind in (known, *ancestors) if kind and kind not in own]
    short = printable(qualified.rpartition(".")[2], 100)
    for bases in (*own, _Copied, *real), (_Copied, real[0]):
        try:
            return type(short, tuple(dict.fromkeys(bases)), {"__module__": printable(module, 100)})
        except TypeError:  # no class can have all of those bases
            continue
    return _Copied


def _takes_a_message(kind: type[Exception]) -> bool:
    """Not every class does: `UnicodeDecodeError` needs five arguments."""
    try:
        return str(kind(_Message("text"))) == "text"
    except TypeError:
        return False
