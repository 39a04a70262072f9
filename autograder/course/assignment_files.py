"""The files that make up an assignment, for grading it on a machine that lacks the course."""

import os
from pathlib import Path

from autograder.course.assignment import Assignment
from autograder.course.config import FILENAME


def assignment_files(assignment: Assignment) -> dict[Path, bytes]:
    """Read every file that grading needs, keyed by absolute path."""
    source = assignment.master.path
    settings = [assignment.root / FILENAME] if assignment.is_in_course else []
    files = {path: path.read_bytes() for path in (*assignment.sources, *settings)}
    if source.suffix.lower() != ".zip":  # a zip holds its own data
        named = map(assignment.master.config.get, ("requirements", "environment"))
        lists = (source.parent / name for name in named if isinstance(name, str))
        files |= {path: path.read_bytes() for path in lists if path.is_file()}
        support = assignment.data | assignment.solution_files  # as they are on disk
        files |= {source.parent / name: content for name, content in support.items()}
    return {Path(os.path.normpath(path)): content for path, content in files.items()}
