"""Reads a handout: a notebook with no solution, whose tests are in its metadata or beside it."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from autograder.course.formats.otter.tests_folder import question_names, select_tests
from autograder.course.master import Master
from autograder.errors import UserError
from autograder.files import files_under, is_clutter


def read(source: Master, metadata: dict[str, Any]) -> Master:
    """`source` is the notebook as read by the master reader, which found no questions in it."""
    path = source.path
    assert source.solution
    settings = metadata.get("otter", {})
    beside = {file.name: file.read_bytes() for file in sorted(path.parent.glob("tests/*.py"))}
    tests = select_tests(beside) or settings.get("tests")
    if not tests:
        raise UserError(
            f"{path} has no otter tests: no `# BEGIN QUESTION` cell, none in its metadata and no "
            "tests folder beside it. Give the master notebook or autograder.zip."
        )
    text = "\n".join([*(cell.source for cell in source.solution.cells), *map(str, tests.values())])
    files = [each.name for each in sorted(path.parent.iterdir()) if _is_support(each, text)]
    config = source.config | {"name": settings.get("assignment_name"), "files": files}
    return replace(source, config=config, answers=question_names(tests), solution=None, tests=tests)


def _is_support(path: Path, text: str) -> bool:
    """Whether `text`, the handout and its tests, names this file or folder.

    Nothing else is taken, because the folder may also hold rosters and submissions.
    """
    if path.suffix == ".py":
        return bool(re.search(rf"(import|from|run) {re.escape(path.stem)}\b", text))
    if path.is_file() or is_clutter(path.name):
        return path.name in text and path.suffix != ".ipynb" and not is_clutter(path.name)
    inside = list(files_under(path))
    if path.name in ("tests", "results") or any(file.suffix == ".ipynb" for file in inside):
        return False
    is_named = re.search(rf"""(['"`/(]|import |from ){re.escape(path.name)}['"`/.\\ ]""", text)
    return bool(is_named) or path.name == "data"
