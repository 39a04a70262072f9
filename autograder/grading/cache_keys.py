"""Hashes of what a result depends on, other than the submission.

The assignment's hash decides whose grade is out of date. A cache key adds the packages and one
run's settings, and decides only whether a stored result can be used in place of a run.
"""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from autograder.course.assignment import Assignment
from autograder.environment.interpreter import interpreter
from autograder.files import files_under
from autograder.submissions.selection import digest

_PACKAGE = Path(__file__).parent.parent


class AssignmentHasher:
    """Reads each file once, so that a later edit is not taken for what was loaded."""

    def __init__(self, assignment: Assignment) -> None:
        self._root = assignment.root
        self._files: dict[str, bytes | None] = {}
        self._sources = [self._name(path) for path in assignment.sources]
        for name, path in zip(self._sources, assignment.sources, strict=True):
            self._files[name] = _file_hash(path)
        master, settings = assignment.master, assignment.settings
        chosen = settings.seed, assignment.limits.model_dump(), sorted(assignment.withheld)
        self._rest = ascii((digest(assignment.data), master.config, master.tests, chosen)).encode()
        if show := assignment.options.show:  # which shapes the feedback that is stored
            self._rest += ascii(show).encode()

    def hash(self, files_read: Iterable[str]) -> str:
        """`files_read` are those that the judge saw the tests open."""
        inputs = {"": self._rest}
        for name in (*self._sources, *files_read):
            if name not in self._files:
                self._files[name] = _file_hash(self._root / name)
            if content := self._files[name]:
                inputs[name] = content
        return digest(inputs)

    def _name(self, path: Path) -> str:
        """An otter file that stands alone may be moved, or given from another folder."""
        return str(path.relative_to(self._root)) if path.is_relative_to(self._root) else path.name


def environment_hash(python: Path | None = None) -> str:
    """Return a hash of the grader, and of a Python and its packages: by default, our own."""
    paths = files_under(_PACKAGE, skip={"bundled"})
    inputs = {str(path.relative_to(_PACKAGE)): path.read_bytes() for path in paths}
    return digest(inputs | {"": ascii(interpreter(python).fingerprint()).encode()})


def cache_key(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def _file_hash(path: Path) -> bytes | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
