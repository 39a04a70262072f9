"""An exception as data, with only the student's own lines in its traceback."""

import traceback
from subprocess import CalledProcessError

from IPython.core.error import UsageError

from autograder.results import abridged
from autograder.sandbox.protocol.message import class_name
from autograder.sandbox.runtime.cells import FILENAME
from autograder.sandbox.runtime.shell import Exit

# These come from running on another machine, or from the top in a fresh kernel. For the student
# the rest of the cell probably ran, so here it runs too.
_CIRCUMSTANTIAL = ImportError, OSError, EOFError, NameError, CalledProcessError, UsageError, Exit
_MAX_FRAMES = 6
_MAX_CAUSES = 10  # a chain of them can be a loop
_MAX_MESSAGE = 2000


def describe(error: BaseException) -> dict[str, object]:
    places = [
        (frame.f_code.co_filename, line, frame.f_code.co_name)
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    if isinstance(error, SyntaxError):
        places.append((str(error.filename), error.lineno or 1, "<module>"))
    frames = [
        (int(cell[1]), line or 1, "" if function == "<module>" else function)
        for filename, line, function in places
        if (cell := FILENAME.fullmatch(filename))
    ]
    return {
        "types": [class_name(kind) for kind in type(error).__mro__],
        "message": _message(error),
        "cause": _cause(error),
        "frames": frames if len(frames) <= _MAX_FRAMES else frames[:1] + frames[1 - _MAX_FRAMES :],
        "undefined": error.name if isinstance(error, NameError) else None,
        "ends_cell": not isinstance(error, _CIRCUMSTANTIAL),
    }


def _cause(error: BaseException) -> str:
    """Describe the first error in a chain of `raise ... from`, unless the last one quotes it."""
    first = error
    for _ in range(_MAX_CAUSES):
        first = first.__cause__ or first
    message = _message(first)
    return "" if message in _message(error) else f"{type(first).__name__}: {message}"


def _message(error: BaseException) -> str:
    try:
        text = str(error.msg if isinstance(error, SyntaxError) else error)
    except Exception:
        return ""
    return text if len(text) <= _MAX_MESSAGE else abridged(text, _MAX_MESSAGE)
