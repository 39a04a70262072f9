"""Finds the ASSIGNMENT of a command line: a name in the course, or otter's or nbgrader's path."""

import os
import re
from dataclasses import replace
from pathlib import Path

from autograder import notebook
from autograder.course import support_files
from autograder.course.assignment import Assignment, Course, course_root
from autograder.course.config import AssignmentSettings, Settings
from autograder.course.formats.nbgrader import source as nbgrader
from autograder.course.formats.otter import autograder_zip, handout, master
from autograder.course.master import Master
from autograder.course.support_files import SupportFiles
from autograder.errors import UserError
from autograder.signature import AssignmentSignature


def locate(argument: str) -> Assignment:
    path = Path(argument).resolve()
    if path.is_dir() and (os.sep in argument or not _is_in_course(argument)):
        return _nbgraders(path)
    if os.sep in argument and not path.exists():
        raise UserError(f"{argument} does not exist.")
    if path.suffix.lower() not in (*notebook.SUFFIXES, ".zip"):
        return Course.find(Path.cwd()).assignment(argument)
    if not path.is_file():
        raise UserError(f"{argument} does not exist.")
    if path.suffix.lower() == ".zip":
        source, data = autograder_zip.read(path)
        return replace(
            _standalone(source, support_files.of_zip(source, data)), knows_withheld=not data
        )
    source = _read_notebook(path)
    return _standalone(source, support_files.of_notebook(source))


def _standalone(source: Master, files: SupportFiles) -> Assignment:
    """Make an assignment, with default settings, of a file that is in no course."""
    path = source.path
    title = source.config.get("name") or re.sub(r"-autograder(_.*)?$", "", path.stem)
    if title == "autograder" and path.parent != Path.cwd():  # otter gives every zip this name
        title = f"{path.parent.name}-{title}"
    name, settings = _default_settings(str(title))
    signature = AssignmentSignature(name, source.answers, source.config.get("name"))
    return Assignment.build(Path.cwd(), settings, source, files, signature)


def _default_settings(title: str) -> tuple[str, Settings]:
    """Return an assignment's name, and the settings of a course that has only that one."""
    name = re.sub(r"^\W|[^\w.-]", "_", title)
    return name, Settings(seed=0, assignments={name: AssignmentSettings(title=title)})


def _is_in_course(name: str) -> bool:
    """Whether a word is to be looked up in grading.yml, though a folder has that name."""
    return bool(course_root(Path.cwd())) or not nbgrader.is_source(Path(name))


def _nbgraders(folder: Path) -> Assignment:
    name, settings = _default_settings(folder.name)
    return Assignment.of_source(Path.cwd(), settings, nbgrader.read(folder), name)


def _read_notebook(path: Path) -> Master:
    """Read it as a master if it has questions, and otherwise as a handout."""
    source = master.read(path)
    if not source.questions and nbgrader.is_source_notebook(path):
        raise UserError(f"{path.name} is nbgrader's. Give its assignment's folder: {path.parent}")
    metadata = master.document(path).get("metadata", {})
    if str(metadata.get("kernelspec", {}).get("language")).lower() == "r":
        source = replace(source, config=source.config | {"generate": {"lang": "r"}})
    return source if source.questions else handout.read(source, metadata)
