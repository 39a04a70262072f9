"""`env`, and what other commands say about the Python that an assignment is graded in."""

import os
import sys
from pathlib import Path

from autograder.cli.terminal import say, shown
from autograder.course.assignment import Assignment
from autograder.course.config import FILENAME
from autograder.course.environment import EnvironmentSpec, environment_spec, named_python
from autograder.environment.interpreter import Interpreter, interpreter
from autograder.errors import UserError
from autograder.results import abridged


def build_environment(assignment: Assignment) -> None:
    from autograder.environment.build import build
    from autograder.environment.imports import failed_imports
    from autograder.environment.support import variables_for

    root, name = assignment.root, assignment.name
    if named := named_python(root, assignment.settings, name):
        raise UserError(
            f"{FILENAME} has `{name}` graded with {shown(named)}. "
            "To build an environment in its place, remove that `python:` line."
        )
    spec = environment_spec(root, assignment.master)
    if not spec.packages and not spec.python:
        raise UserError(
            f"`{name}` lists no packages. Put a requirements.txt or an environment.yml beside "
            f"{shown(assignment.master.path)}, or name an environment with --python."
        )
    python = interpreter(build(root, name, spec))
    variables_for(python)  # so that grading needs no network
    print(f"`{name}` is now graded with {_summary(python)}.")
    faults = [*_unsatisfied(python, spec), *failed_imports(python, spec)]
    say(["Not as the assignment asks:", *(f"  {each}" for each in faults)] if faults else [])
    print("Grades that were given before stay as they are until you run `autograder regrade`.")


def print_environment(assignment: Assignment) -> None:
    """Name the Python, unless it is ours, and how it differs from the requirements."""
    python = interpreter(assignment.python)
    spec = environment_spec(assignment.root, assignment.master)
    if assignment.python:
        print(f"Grading with {_summary(python)}.")
    if absent := python.not_installed(spec):
        print(f"The assignment lists packages that are not installed: {', '.join(absent)}.")
    if others := python.other_versions(spec.libraries):
        print(f"The assignment asks for {', '.join(others)}. Results may differ from students'.")
    if (absent or others) and not assignment.python:
        print("`autograder env` builds an environment with what it asks for.")


def continue_in(python: Path | None) -> None:
    """Run this same command in another Python, in place of this process."""
    from autograder.environment.support import variables_for

    if python and (variables := variables_for(interpreter(python))):
        command = [str(python), "-P", "-m", "autograder", *sys.argv[1:]]
        os.execve(python, command, os.environ | variables)


def _summary(python: Interpreter) -> str:
    libraries = [f"{name} {v}" for name in ("numpy", "pandas") if (v := python.version_of(name))]
    return f"{shown(python.executable)} ({', '.join([f'Python {python.release}', *libraries])})"


def _unsatisfied(python: Interpreter, spec: EnvironmentSpec) -> list[str]:
    found = python.other_versions(spec.packages)
    if spec.python and not f"{python.release}.".startswith(f"{spec.python}."):
        found.insert(0, f"Python {spec.python} (here {python.release})")
    found += [f"{name} cannot be installed" for name in python.not_installed(spec)]
    if spec.unread:
        found.append(f"Left out, as not requirements: {abridged(', '.join(spec.unread), 200)}")
    return found
