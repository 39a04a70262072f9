"""Finds required packages that are installed and yet do not import, as old ones often do not."""

import subprocess

from autograder.course.environment import EnvironmentSpec
from autograder.course.requirements import import_names
from autograder.environment.interpreter import Interpreter
from autograder.results import abridged

_TRY_EACH = """
import contextlib, importlib, sys
for name in sys.argv[1:]:
    try:
        with contextlib.redirect_stdout(sys.stderr):
            importlib.import_module(name)
    except BaseException as error:
        print(f"`import {name}` fails: {error!r}", flush=True)
"""
_ENTRY_POINTS = {"matplotlib": "matplotlib.pyplot", "statsmodels": "statsmodels.api"}


def failed_imports(python: Interpreter, spec: EnvironmentSpec) -> list[str]:
    """Describe each failure."""
    names = import_names([each.name for each in spec.libraries], python.path)
    modules = [_ENTRY_POINTS.get(name, name) for name in dict.fromkeys(names)]
    done = subprocess.run(
        [python.executable, "-P", "-c", _TRY_EACH, *modules],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    crash = ["Importing the packages crashes Python."] if done.returncode else []
    return [*(abridged(line, 300) for line in done.stdout.splitlines()), *crash]
