"""Which Python an assignment is graded in, and what it asks to have installed there."""

import hashlib
import os
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

import yaml
from packaging.requirements import Requirement

from autograder.course import requirements
from autograder.course.config import Settings
from autograder.course.master import Master
from autograder.errors import UserError

FOLDER = ".environments"  # in the course: each one that was built, and a link for each assignment
_ELSEWHERE = "AUTOGRADER_ENVIRONMENTS"  # a variable that names where to build, if not in the course

_PIP_FILE, _CONDA_FILE = "requirements.txt", "environment.yml"
# What runs notebooks and what conda needs, as opposed to what notebooks import.
_NOT_IMPORTED = re.compile(
    r"(otter[-_]grader|nbgrader|jupyter.*|notebook|nb_conda.*|nb(client|convert|format)|ipykernel"
    r"|gspread|pip|ca-certificates|openssl|nodejs|pandoc|git|r-.*|.*-compiler|_.*)",
    re.IGNORECASE,
)
_ON_PYPI = {
    "matplotlib-base": "matplotlib",
    "opencv": "opencv-python-headless",
    "pytables": "tables",
    "python-graphviz": "graphviz",
    "pytorch": "torch",
    "seaborn-base": "seaborn",
}
_CONDA_ENTRY = re.compile(r"(?:.*::)?([\w.-]+) *([<>=!~]*) *([^= ]*(?:,[^ ]*)?)[= ]*(.*)")


@dataclass(frozen=True)
class EnvironmentSpec:
    packages: tuple[Requirement, ...] = ()
    python: str = ""  # a minor version, such as "3.12"
    unread: tuple[str, ...] = ()  # lines that are not requirements, such as pip's options

    @property
    def libraries(self) -> tuple[Requirement, ...]:
        return tuple(filter(requirements.is_library, self.packages))

    def folder(self, root: Path) -> Path:
        """Where it is built. Assignments that ask for the same share one."""
        text = ascii((sorted(map(str, self.packages)), self.python))
        home = Path(os.environ.get(_ELSEWHERE) or root).absolute()
        return home / FOLDER / hashlib.sha256(text.encode()).hexdigest()[:16]


def executable(path: Path) -> Path:
    """An environment's Python, from its own path or the folder's. A venv's link is not followed."""
    path = Path(os.path.abspath(path.expanduser()))
    return path / "bin" / "python" if path.is_dir() else path


def named_python(root: Path, settings: Settings, name: str) -> Path | None:
    """The Python that grading.yml names for an assignment, or else for the whole course."""
    own = settings.assignments.get(name)
    named = (own and own.python) or settings.python
    return executable(root / Path(named).expanduser()) if named else None


def link(root: Path, name: str) -> Path:
    """The link from an assignment to the environment that was last built for it."""
    return root / FOLDER / name


def python_for(root: Path, settings: Settings, name: str, master: Master) -> Path | None:
    """The assignment's Python, or None for the grader's own.

    Once an environment was built, it is the one for today's requirements, which may not exist.
    """
    if named := named_python(root, settings, name):
        return named
    if link(root, name).is_symlink():
        return environment_spec(root, master).folder(root) / "bin" / "python"
    return None


def environment_spec(root: Path, master: Master) -> EnvironmentSpec:
    """Read the requirements that the master names or, if it names none, the nearest files."""
    lines, conda_file = _sources(root, master)
    python = _minor_version(str(master.config.get("python_version")))
    for entry in _conda_entries(conda_file) if conda_file else ():
        if isinstance(entry, dict):
            lines += map(str, entry.get("pip") or ())
        elif re.match(r"(.*::)?python *[= ]=*\d", str(entry)):
            python = _minor_version(str(entry))
        else:
            lines += _from_conda(str(entry))
    found, unread = requirements.parse(lines)
    packages = {str(each): each for each in found if not _NOT_IMPORTED.fullmatch(each.name)}
    return EnvironmentSpec(tuple(packages.values()), python, tuple(unread))


def _minor_version(text: str) -> str:
    found = re.search(r"\d+\.\d+", text)
    return found[0] if found else ""


def _sources(root: Path, master: Master) -> tuple[list[str], Traversable | None]:
    """The lines of requirements for pip, and conda's file."""
    folder, conda = master.path.parent, master.config.get("environment")
    if master.path.suffix.lower() == ".zip":
        return _found_in(zipfile.Path(master.path))
    if conda or master.config.get("requirements"):
        return requirements.listed_lines(master), folder / conda if conda else None
    for place in (folder, *(each for each in folder.parents if each.is_relative_to(root))):
        if any(found := _found_in(place)):
            return found
    return [], None


def _found_in(folder: Any) -> tuple[list[str], Traversable | None]:
    pip, conda = folder / _PIP_FILE, folder / _CONDA_FILE
    lines = requirements.lines_of(pip.read_bytes()) if pip.exists() else []
    return lines, conda if conda.exists() else None


def _conda_entries(file: Traversable) -> list[object]:
    try:
        return list((yaml.safe_load(file.read_bytes()) or {}).get("dependencies") or ())
    except (yaml.YAMLError, AttributeError, TypeError):
        raise UserError(
            f"{file} is not a conda environment file. It should list packages under "
            "`dependencies:`."
        ) from None


def _from_conda(entry: str) -> Iterator[str]:
    """Write an entry as pip would, unless its build shows that it is no Python package."""
    if not (parts := _CONDA_ENTRY.fullmatch(entry)):
        yield entry
        return
    name, operator, version, build = parts.groups()
    if name == "python" or name.startswith("python_abi") or (build and "py" not in build):
        return
    if version and operator in ("", "="):  # to conda, `=1.5` is any 1.5.x
        operator, version = "==", version.rstrip(".*") + ".*"
    yield _ON_PYPI.get(name, name) + operator + version
