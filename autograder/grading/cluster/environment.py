"""What must be the same on two machines for them to give the same grades."""

import platform
from pathlib import Path

from autograder.environment.interpreter import Interpreter, interpreter
from autograder.submissions.selection import digest

Environment = dict[str, str]  # versions, by name

REMEDY = "Install the same Python, packages and grader there, and restart it."

_PACKAGE = Path(__file__).parents[2]
_INSTALLERS = "pip", "setuptools", "wheel"  # which `pip freeze` does not carry over
_MAX_LISTED = 8


def _source() -> str:
    paths = {str(path.relative_to(_PACKAGE)): path for path in sorted(_PACKAGE.rglob("*.py"))}
    own = {name: path for name, path in paths.items() if not name.startswith("bundled/")}
    return digest({name: path.read_bytes() for name, path in own.items()})[:12]


_IMPORTED = _source()  # a worker outlives an upgrade, with the old code in its memory


def describe_grader() -> Environment:
    return {
        "Python": platform.python_version(),
        "the grader's source": _IMPORTED if _source() == _IMPORTED else "changed since it started",
    }


def describe(course_python: Path | None) -> Environment:
    """List the versions of Python, the grader and every package, as a student may import any."""
    found = describe_grader() | _packages(interpreter(None))
    if course_python:
        python = interpreter(course_python)
        theirs = {"Python": python.release} | _packages(python)
        found |= {f"the course's {name}": version for name, version in theirs.items()}
    return found


def _packages(python: Interpreter) -> Environment:
    return {name: found for name, found in python.packages().items() if name not in _INSTALLERS}


def differences(here: Environment, there: Environment) -> str:
    found = [
        f"{name} is {there.get(name, 'missing')} there and {here.get(name, 'missing')} here"
        for name in here | there
        if here.get(name) != there.get(name)
    ]
    if len(found) > _MAX_LISTED:
        found[_MAX_LISTED:] = [f"and {len(found) - _MAX_LISTED} more"]
    return "; ".join(found)
