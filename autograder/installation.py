"""This copy of the autograder as an installed package, and how to add an optional extra to it."""

import shlex
import sys
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from packaging.requirements import Requirement

from autograder.errors import UserError

DISTRIBUTION = "sealed-autograder"


def require_extra(extra: str, module: str, feature: str) -> None:
    """Raise a `UserError` that says how to install `extra`, unless `module` can be imported."""
    if not find_spec(module):
        raise UserError(f"{feature} needs the `{extra}` extra. Run: {install_command(extra)}")


def install_command(extra: str) -> str:
    """Return the shell command that adds an extra of pyproject.toml to the running environment.

    It never names this distribution: on the package index, that name could be a stranger's.
    """
    if any(metadata.distributions(name="pip")):  # `find_spec` would make setuptools drop distutils
        installer = [sys.executable, "-m", "pip", "install"]
    else:  # uv's environments have no pip
        installer = ["uv", "pip", "install", "--python", sys.executable]
    checkout = Path(__file__).parent.parent
    if (checkout / "pyproject.toml").exists():
        return shlex.join([*installer, "--editable", f"{checkout}[{extra}]"])
    return shlex.join([*installer, *_packages_of(extra)])


def _packages_of(extra: str) -> list[str]:
    packages = []
    for requirement in map(Requirement, metadata.requires(DISTRIBUTION) or ()):
        marker, requirement.marker = requirement.marker, None
        if marker and marker.evaluate({"extra": extra}) and not marker.evaluate({"extra": ""}):
            packages.append(str(requirement))
    return packages
