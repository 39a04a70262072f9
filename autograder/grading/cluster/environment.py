"""What must be the same on two machines for them to give the same grades."""

import platform
from importlib import metadata
from pathlib import Path

from packaging.utils import canonicalize_name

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


def describe() -> Environment:
    """List the versions of Python, the grader and every package, as a student may import any."""
    found = describe_grader()
    for package in metadata.distributions():
        if package.name and (name := canonicalize_name(package.name)) not in _INSTALLERS:
            found.setdefault(name, package.version)
    return found


def differences(here: Environment, there: Environment) -> str:
    found = [
        f"{name} is {there.get(name, 'missing')} there and {here.get(name, 'missing')} here"
        for name in here | there
        if here.get(name) != there.get(name)
    ]
    if len(found) > _MAX_LISTED:
        found[_MAX_LISTED:] = [f"and {len(found) - _MAX_LISTED} more"]
    return "; ".join(found)
