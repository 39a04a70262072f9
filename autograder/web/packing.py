"""Files, packed for a download."""

import os
from pathlib import PurePosixPath

from autograder.course.assignment import Assignment
from autograder.course.master import read_files
from autograder.files import files_under, zipped
from autograder.gradebook.store import Gradebook
from autograder.reports.pages import safe_name


def handout(assignment: Assignment) -> bytes:
    """Zip the handout as `release` left it, with the data where the notebook looks for it."""
    folder = assignment.handout.parent
    data = (folder / name for name in read_files(assignment.master, "files"))
    paths = [*files_under(folder), *(path for path in data if path.exists())]
    return zipped({os.path.relpath(path, folder.parent): path.read_bytes() for path in paths})


def submission(gradebook: Gradebook, submission: int, student: str) -> tuple[str, bytes]:
    """Return a file name and its content: the one file that was sent, or a zip of several."""
    files = gradebook.submissions.files(submission)
    if len(files) != 1:
        return safe_name(student, ".zip"), zipped(files)
    name, content = files.popitem()
    return safe_name(student, PurePosixPath(name).suffix), content
