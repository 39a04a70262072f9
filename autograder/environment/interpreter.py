"""What is installed in a Python: the grader's own, or another."""

import functools
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from importlib import machinery, metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from autograder.course.environment import FOLDER, EnvironmentSpec
from autograder.errors import UserError

OLDEST_PYTHON = 3, 11
OLDEST_LIBRARIES = tuple(
    map(Requirement, ("numpy>=1.24", "pandas>=1.5", "matplotlib>=3.6", "ipython>=8.5"))
)

_DESCRIBE = (  # in Python 3 of any age
    "import importlib.machinery as m, json, sys; print(); "
    "print(json.dumps([sys.prefix, sys.version_info[:3], m.EXTENSION_SUFFIXES[0], sys.path]))"
)


@dataclass(frozen=True)
class Interpreter:
    executable: Path
    prefix: str
    version: tuple[int, ...]
    abi: str  # the suffix of its compiled modules, which names the platform too
    path: tuple[str, ...]  # its `sys.path`

    @property
    def is_own(self) -> bool:
        """Whether it is the one that is running this."""
        return os.path.samefile(self.prefix, sys.prefix)

    @property
    def release(self) -> str:
        return ".".join(map(str, self.version))

    @property
    def marker_versions(self) -> dict[str, str]:
        """Its version, as the markers of requirements ask for it."""
        minor = "{}.{}".format(*self.version)
        return {"python_version": minor, "python_full_version": self.release}

    def fingerprint(self) -> tuple[object, ...]:
        """A value that changes with Python or any package. It is quick, as it opens no file."""
        folders = filter(os.path.isdir, self.path)
        names = {name for folder in folders for name in os.listdir(folder)}
        packages = sorted(name for name in names if name.endswith((".dist-info", ".egg-info")))
        return self.version, self.abi, packages

    def packages(self) -> dict[str, str]:
        """The version of every package, by its canonical name."""
        found: dict[str, str] = {}
        for each in metadata.distributions(path=list(self.path)):
            if name := each.name:
                found.setdefault(canonicalize_name(name), each.version)
        return found

    def version_of(self, package: str) -> str | None:
        found = metadata.distributions(name=package, path=list(self.path))
        return next((each.version for each in found), None)

    def applies(self, requirement: Requirement) -> bool:
        """Whether its marker, if it has one, holds for this Python."""
        facts = self.marker_versions | {"extra": ""}
        return not requirement.marker or requirement.marker.evaluate(facts)

    def not_installed(self, spec: EnvironmentSpec) -> list[str]:
        wanted = filter(self.applies, spec.packages)
        return sorted({each.name for each in wanted if not self.version_of(each.name)})

    def other_versions(self, requirements: tuple[Requirement, ...]) -> list[str]:
        """Describe each requirement that is installed in a version that it does not allow."""
        return [
            f"{each.name}{each.specifier} (here {installed})"
            for each in requirements
            if each.specifier
            and self.applies(each)
            and (installed := self.version_of(each.name))
            and not each.specifier.contains(installed, prereleases=True)
        ]


def interpreter(python: Path | None) -> Interpreter:
    """Describe `python`, or the grader's own if it is None. Refuse one that cannot grade."""
    if python:
        return _other(python)
    suffix = machinery.EXTENSION_SUFFIXES[0]
    return Interpreter(
        Path(sys.executable), sys.prefix, sys.version_info[:3], suffix, tuple(sys.path)
    )


def describe(python: Path) -> Interpreter:
    """Ask a Python about itself."""
    try:
        done = subprocess.run(
            [python, "-c", _DESCRIBE],
            cwd="/",  # or a json.py in the working folder would be imported
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=True,
        )
        prefix, version, abi, path = json.loads(done.stdout.splitlines()[-1])
    except (OSError, subprocess.SubprocessError, ValueError, IndexError):
        raise UserError(
            f"{python} does not run as Python 3. Give an environment's folder, or its bin/python."
        ) from None
    return Interpreter(python, prefix, tuple(version), abi, tuple(filter(None, path)))


@functools.cache
def _other(python: Path) -> Interpreter:
    if not python.exists():
        raise UserError(_why_missing(python))
    found = describe(python)
    if found.version < OLDEST_PYTHON:
        raise UserError(f"{python} is Python {found.release}. Grading needs 3.11 or later.")
    if too_old := found.other_versions(OLDEST_LIBRARIES):
        raise UserError(f"{python} is too old to grade in. It needs {', '.join(too_old)}.")
    return found


def _why_missing(python: Path) -> str:
    if FOLDER in python.parts:
        return (
            "The assignment's environment is gone, or its requirements have changed since it was "
            "built. Run `autograder env` on the assignment again."
        )
    return (
        f"The assignment is graded with {python}, which does not exist. "
        "Name another with --python, or with `python:` in grading.yml."
    )
