"""Replies from a student's process, checked for shape before anything relies on them."""

import builtins
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from pydantic import TypeAdapter, ValidationError

from autograder.notebook import Cell, Notebook
from autograder.results import Frame, NoteKind, Problem, abridged, printable
from autograder.sandbox.protocol.decode import decode
from autograder.sandbox.protocol.message import Malformed, Message, ObjectRef, TooLarge

T = TypeVar("T")
Outcome = Literal["value", "raised", "missing", "large", "memory", "substitute"]

MAX_KEPT = 100  # problems, notes and figures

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
    types: list[str]  # its MRO, as "module:name"
    message: str
    frames: list[tuple[int, int, str]]
    undefined: str | None  # the name in a NameError
    ends_cell: bool
    cause: str = ""  # the error that it was raised from
    instance: Any = None  # a proxy for it, if it is not a built-in

    @property
    def name(self) -> str:
        return printable(re.split("[:.]", self.types[0])[-1], 100) if self.types else "Exception"

    def problem(self, notebook: Notebook, *, with_text: bool = True) -> Problem:
        """Without text, it has only the student's own lines and the name of a known class."""
        if not with_text:
            frames = tuple(frame(notebook, cell, line) for cell, line, _ in self.frames[:10])
            return Problem((self.known_type() or Exception).__name__, frames)
        frames = tuple(frame(notebook, *place) for place in self.frames[:10])
        message = f"{self.name}: {self.message}".removesuffix(": ")
        cause = f"\nCaused by {self.cause}" if self.cause else ""
        return Problem(abridged(message + cause), frames)

    def known_type(self) -> type[Exception] | None:
        """The nearest class that a test might name in `pytest.raises`."""
        return next(filter(None, map(known_exception, self.types)), None)


def known_exception(name: str) -> type[Exception] | None:
    """The class called "module:name", if it is safe to raise in a test. Nothing is imported."""
    module, _, qualified = name.partition(":")
    if module.partition(".")[0] not in _EXCEPTION_HOMES:
        return None
    kind = vars(sys.modules.get(module, builtins)).get(qualified)
    if isinstance(kind, type) and issubclass(kind, Exception):
        return None if issubclass(kind, _CONTROL_FLOW) else kind
    return None


_ENVELOPE = TypeAdapter(Reply)
_RAISED = TypeAdapter(Raised)


def parse(received: Message, wrap: Callable[[ObjectRef], object] = lambda ref: ref) -> Reply:
    """Decode a reply, or raise `Malformed`. `wrap` makes a proxy of whatever is not data."""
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
    found = next((each for each in notebook.cells if each.number == cell), Cell(0, "", ""))
    lines = found.source.split("\n")
    if not 0 < line <= len(lines) or not 0 < cell <= notebook.cells[-1].number:
        return Frame(0, 0, "")
    code = printable(lines[line - 1].strip(), 200)
    return Frame(cell, line, code, printable(function, 100), found.label)
