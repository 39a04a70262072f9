"""Starts a course: an empty one, or a copy of the bundled one or of last term's."""

import secrets
from pathlib import Path

from autograder.course import config
from autograder.course.assignment import BUNDLED, PARTS
from autograder.course.next_term import for_new_term
from autograder.errors import UserError
from autograder.files import files_under, write_whole

_GITIGNORE = b"__pycache__/\n.hypothesis/\n.pytest_cache/\n/gradebook.sqlite*\n/results/\n"
_NBGRADERS = "nbgrader_config.py", "autotests.yml"  # without which its sources would be misread


def start_course(folder: Path, *, blank: bool = False, earlier: Path | None = None) -> None:
    """`earlier` is last term's course, of which all but its students and its seed is copied."""
    if taken := [part for part in PARTS if (folder / part).exists()]:
        raise UserError(f"{folder / taken[0]} exists already. Choose another folder.")
    if earlier and (folder / "gradebook.sqlite").exists():
        raise UserError(f"{folder} has a gradebook, and so has students. Choose another folder.")
    source = earlier or BUNDLED
    parts = [config.FILENAME] if blank else [*PARTS, *_NBGRADERS]
    paths = [path for part in parts for path in files_under(source / part)]
    files = {path.relative_to(source): path.read_bytes() for path in paths}
    settings = files[Path(config.FILENAME)].decode("utf-8-sig")
    if blank:
        settings = "".join(settings.partition("\nassignments:\n")[:2])
    # Whoever knows a seed knows the hidden inputs. The bundled one is public, and reports show last
    # term's inputs.
    files[Path(config.FILENAME)] = for_new_term(settings, secrets.randbits(96)).encode()
    if not (folder / ".gitignore").exists():
        files[Path(".gitignore")] = _GITIGNORE
    for name, content in files.items():
        write_whole(folder / name, content)
