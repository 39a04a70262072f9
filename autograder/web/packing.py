"""Files, packed for a download."""

import os
from pathlib import PurePosixPath

from autograder.course.assignment import Assignment
from autograder.course.master import read_files
from autograder.files import files_under, zipped
from autograder.gradebook.store import Gradebook, Key
from autograder.reports.pages import safe_name


def handout(assignment: Assignment) -> bytes:
    """As `release` left it, with the data beside its folder where the notebook looks for that."""
    folder = assignment.handout.parent
    data = (folder / name for name in read_files(assignment.master, "files"))
    paths = [*files_under(folder), *(path for path in data if path.exists())]
    return zipped({os.path.relpath(path, folder.parent): path.read_bytes() for path in paths})


def attempt(gradebook: Gradebook, key: Key) -> tuple[str, bytes]:
    """A name and its content."""
    files = gradebook.files(key)
    if len(files) != 1:
        return safe_name(key[1], ".zip"), zipped(files)
    name, content = files.popitem()
    return safe_name(key[1], PurePosixPath(name).suffix), content
