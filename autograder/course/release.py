"""The students' copy of an assignment, made from the solution by `otter assign`."""

import json
import re
from typing import Any

import nbformat

from autograder.course.assignment import Assignment
from autograder.course.formats.otter import api as otter_api
from autograder.course.master import read_files
from autograder.files import write_whole


def release(assignment: Assignment) -> None:
    folder = assignment.handout.parent
    files = handout(assignment)
    for name, content in files.items():
        write_whole(folder / name, content)
    for check in folder.glob("tests/*.py"):
        if f"tests/{check.name}" not in files:  # its question was removed
            check.unlink()


def handout(assignment: Assignment) -> dict[str, bytes]:
    """Every file that students get, by its path from their notebook."""
    files, _ = otter_api.assign(assignment.master, assignment.name)
    files[assignment.handout.name] = _finish(json.loads(files[assignment.handout.name]))
    return files | read_files(assignment.master, "files")


def _finish(document: Any) -> bytes:
    for cell in document["cells"]:
        cell["source"] = re.sub(r'(otter\.Notebook\()"[^"]*",? ?', r"\1", "".join(cell["source"]))
        cell["metadata"].pop("lines_to_next_cell", None)
    return f"{nbformat.writes(nbformat.from_dict(otter_api.with_ids(document)))}\n".encode()
