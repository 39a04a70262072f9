"""Builds an assignment's environment with uv, as near to its requirements as can be installed."""

import contextlib
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from autograder.course.environment import EnvironmentSpec, link
from autograder.environment import installer
from autograder.environment.installer import Unsatisfiable
from autograder.environment.interpreter import OLDEST_LIBRARIES, OLDEST_PYTHON, describe
from autograder.errors import UserError
from autograder.files import write_whole
from autograder.results import abridged

# The first release of each that imports beside NumPy 2. Earlier ones do not all say so to pip.
_FIRST_FOR_NUMPY_2 = {
    "matplotlib": "3.8.4",
    "pandas": "2.2.2",
    "pyarrow": "16",
    "scikit-learn": "1.4.2",
    "scipy": "1.13",
    "statsmodels": "0.14.2",
    "torch": "2.3",
}
# With no wheel for this Python, these would compile for many minutes, and then mostly fail.
_WHEELS_ONLY = [
    f"--only-binary={name}"
    for name in (*_FIRST_FOR_NUMPY_2, "lxml", "numba", "numpy", "pillow", "shapely")
]


def build(root: Path, name: str, spec: EnvironmentSpec) -> Path:
    """Build the environment, unless it exists. Make it the assignment's, and return its Python."""
    folder, links = spec.folder(root), link(root, name).parent
    write_whole(links / ".gitignore", b"*\n")
    if not (folder / "bin" / "python").exists():
        with installer.drafting(folder) as draft:
            pins = _create(draft, spec)
            # A confined notebook cannot store bytecode, so it would compile every import anew.
            compiled = [] if "UV_COMPILE_BYTECODE" in os.environ else ["--compile-bytecode"]
            if pins:
                installer.install(draft / "bin" / "python", pins, *compiled)
    with tempfile.TemporaryDirectory(dir=links) as temporary:
        Path(temporary, name).symlink_to(os.path.relpath(folder, links))
        Path(temporary, name).replace(link(root, name))
    return folder / "bin" / "python"


class _Plan(NamedTuple):
    pins: list[Requirement]  # all that is to be installed
    compromises: int  # how many requirements are loosened or left out


def _create(folder: Path, spec: EnvironmentSpec) -> list[Requirement]:
    """Make an empty environment, with the Python that suits best, and return what to install."""
    plans = {}
    for version in _pythons(spec):
        try:
            installer.make_venv(folder, version)
        except UserError:
            if version == sys.executable:
                raise
            continue  # it is not installed, and uv cannot download it
        plans[version] = plan = _plan(folder / "bin" / "python", spec)
        if not plan.compromises:
            return plan.pins
    best = min(plans, key=lambda version: plans[version].compromises)
    if not plans[best].pins:
        names = ", ".join(each.name for each in spec.packages)
        raise UserError(
            f"The package index has none of {abridged(names, 200)}. "
            "Check the names, or set UV_DEFAULT_INDEX to an index that has them."
        )
    installer.make_venv(folder, best)
    return plans[best].pins


def _pythons(spec: EnvironmentSpec) -> list[str]:
    """The one that it asks for, then ours, then the oldest, which has the most old wheels."""
    oldest, ours = "{}.{}".format(*OLDEST_PYTHON), "{}.{}".format(*sys.version_info)
    asked = max(spec.python, oldest, key=Version) if spec.python else ours
    versions = dict.fromkeys([asked, ours, oldest])
    return [sys.executable if version == ours else version for version in versions]


def _resolve(python: Path, wanted: list[Requirement]) -> list[Requirement]:
    pins = installer.resolve(python, wanted, *_WHEELS_ONLY, constraints=OLDEST_LIBRARIES)
    if any(map(_needs_numpy_1, pins)):
        limits = [*OLDEST_LIBRARIES, "numpy<2"]
        return installer.resolve(python, wanted, *_WHEELS_ONLY, constraints=limits)
    return pins


def _needs_numpy_1(pin: Requirement) -> bool:
    first = _FIRST_FOR_NUMPY_2.get(canonicalize_name(pin.name))
    return bool(first and any(Version(each.version) < Version(first) for each in pin.specifier))


def _plan(python: Path, spec: EnvironmentSpec) -> _Plan:
    """If they do not all fit, take each in turn, in the strictest form that fits those before."""
    wanted = list(filter(describe(python).applies, spec.packages))
    with contextlib.suppress(Unsatisfiable):
        return _Plan(_resolve(python, wanted), 0)
    taken: list[Requirement] = []
    pins: list[Requirement] = []
    for requirement in sorted(wanted, key=lambda each: not each.specifier):  # pins choose first
        for form in _looser_forms(python, requirement):
            with contextlib.suppress(Unsatisfiable):
                pins = _resolve(python, [*taken, form])
                taken.append(form)
                break
    return _Plan(pins, sum(each not in taken for each in wanted))


def _looser_forms(python: Path, requirement: Requirement) -> Iterator[Requirement]:
    """Yield it, then its oldest later release with a wheel for this Python, then any release."""
    yield requirement
    for clause in requirement.specifier:
        later = f"{requirement.name}>={clause.version.removesuffix('.*')}"
        options = "--resolution=lowest", "--no-deps", "--only-binary=:all:"
        with contextlib.suppress(Unsatisfiable):
            yield from installer.resolve(python, [later], *options, constraints=OLDEST_LIBRARIES)
    if requirement.specifier or requirement.url:
        yield Requirement(requirement.name)
