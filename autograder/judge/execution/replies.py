"""Replies from a student's process, checked for shape before anything relies on them."""

import builtins
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from pydantic import TypeAdapter, ValidationError

from autograder.notebook import Notebook
from autograder.results import Frame, NoteKind, Problem, printable
from autograder.sandbox.protocol.decode import decode
from autograder.sandbox.protocol.message import Malformed, Message, ObjectRef, TooLarge

T = TypeVar("T")
Outcome = Literal["value", "raised", "missing", "large", "memory", "substitute"]

# Elsewhere there are exceptions that steer pytest or Hypothesis, which a student must not raise.
_EXCEPTION_HOMES = "builtins", "json", "numpy", "pandas", "scipy", "sklearn", "statsmodels"
_CONTROL_FLOW = StopIteration, StopAsyncIteration, BaseExceptionGroup


@dataclass(frozen=True)
class Reply:
    outcome: Outcome
    value: Any
    printed: str = ""
    notes: tuple[tuple[NoteKind | Literal["forbidden", "stub"], str], ...] = ()


@dataclass(frozen=True)
class Raised:
    types: list[tuple[str, str]]
    message: str
    frames: list[tuple[int, int, str]]
    undefined: str | None  # the name in a NameError
    ends_cell: bool

    @property
    def name(self) -> str:
        return printable(self.types[0][1], 100) if self.types else "Exception"

    def problem(self, notebook: Notebook) -> Problem:
        frames = tuple(frame(notebook, *place) for place in self.frames[:10])
        return Problem(printable(f"{self.name}: {self.message}".removesuffix(": ")), frames)

    def known_type(self) -> type[Exception] | None:
        """The nearest class that a test might name in `pytest.raises`. Nothing is imported."""
        for home, name in self.types:
            if home.partition(".")[0] in _EXCEPTION_HOMES:
                kind = vars(sys.modules.get(home, builtins)).get(name)
                is_exception = isinstance(kind, type) and issubclass(kind, Exception)
                if is_exception and not issubclass(kind, _CONTROL_FLOW):  # type: ignore[arg-type]
                    return kind
        return None


_ENVELOPE = TypeAdapter(Reply)
_RAISED = TypeAdapter(Raised)


def parse(received: Message, wrap: Callable[[ObjectRef], object] = lambda remote: remote) -> Reply:
    """Raises `Malformed` unless the message is a reply."""
    try:
        parts = decode(received, wrap)
    except TooLarge as error:
        return Reply("large", str(error))
    if type(parts) is not tuple or len(parts) != 4:
        raise Malformed("not a reply")
    outcome, value, printed, notes = parts
    if type(outcome) is str and outcome == "raised":
        value = checked(_RAISED, value)
    return checked(
        _ENVELOPE, {"outcome": outcome, "value": value, "printed": printed, "notes": notes}
    )


def checked(shape: TypeAdapter[T], value: object) -> T:
    try:
        return shape.validate_python(value)
    except ValidationError as error:
        raise Malformed("not the reply that was asked for") from error


def frame(notebook: Notebook, cell: int, line: int, function: str = "") -> Frame:
    """A line of a traceback. Its code is taken from the submitted file, not from the process."""
    lines = next((each.source for each in notebook.cells if each.number == cell), "").split("\n")
    if not 0 < line <= len(lines) or not 0 < cell <= notebook.cells[-1].number:
        return Frame(0, 0, "")
    return Frame(cell, line, printable(lines[line - 1].strip(), 200), printable(function, 100))
