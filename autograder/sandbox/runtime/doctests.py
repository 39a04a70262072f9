"""Runs one example of a doctest and collects what it prints. The judge uses this too."""

import contextlib
import functools
import io
import sys
from types import CodeType
from typing import Any

from autograder.sandbox.runtime import print_options
from autograder.sandbox.runtime.printed import Printed

# As otter would see it; without the student's prints; and also with default print options.
Outputs = tuple[str, str, str]


def run_example(source: str, names: dict[str, Any]) -> tuple[Outputs, BaseException | None]:
    """Return its outputs, and the exception if it raised one."""
    whole, own, plain = Printed(), io.StringIO(), io.StringIO()

    def own_print(*values: object, file: Any = None, **options: Any) -> None:
        is_shown = file is None and sys.stdout is whole
        for target in [whole, own, plain] if is_shown else [file]:
            print(*values, file=target, **options)

    def display(value: object) -> None:
        if value is None:
            return
        names["_"] = value
        whole.write(text := f"{value!r}\n")
        own.write(text)
        if print_options.changed():
            with print_options.using({}):
                text = f"{value!r}\n"
        plain.write(text)

    names["__builtins__"]["print"] = own_print
    error, hook = None, sys.displayhook
    sys.displayhook = display
    try:
        with contextlib.redirect_stdout(whole):
            exec(_compiled(source), names)
    except MemoryError:
        raise
    except BaseException as raised:
        error = raised
    finally:
        sys.displayhook = hook
    return (whole.take(), own.getvalue(), plain.getvalue()), error


@functools.cache
def _compiled(source: str) -> CodeType:
    return compile(source, "<test>", "single")
