"""Starts a course: an empty one, or a copy of the bundled one."""

import re
import secrets
from pathlib import Path

from autograder.course import config
from autograder.course.assignment import BUNDLED, PARTS
from autograder.errors import UserError
from autograder.files import files_under, write_whole

_GITIGNORE = b"__pycache__/\n.hypothesis/\n.pytest_cache/\n/gradebook.sqlite*\n/results/\n"


def start_course(folder: Path, *, blank: bool = False) -> None:
    if taken := [part for part in PARTS if (folder / part).exists()]:
        raise UserError(f"{folder / taken[0]} exists already. Choose another folder.")
    parts = [config.FILENAME] if blank else PARTS
    paths = [path for part in parts for path in files_under(BUNDLED / part)]
    files = {path.relative_to(BUNDLED): path.read_bytes() for path in paths}
    settings = files[Path(config.FILENAME)]
    if blank:
        settings = b"".join(settings.partition(b"\nassignments:\n")[:2])
    # The bundled seed is public, and whoever knows a seed knows the hidden inputs.
    seed = b"seed: %d" % secrets.randbits(96)
    files[Path(config.FILENAME)] = re.sub(rb"(?m)^seed: \d+", seed, settings)
    if not (folder / ".gitignore").exists():
        files[Path(".gitignore")] = _GITIGNORE
    for name, content in files.items():
        write_whole(folder / name, content)
