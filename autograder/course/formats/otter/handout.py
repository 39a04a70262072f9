"""Reads a handout: a notebook with no solution, whose tests are in its metadata or beside it."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from autograder.course.formats.otter.tests_folder import question_names, select_tests
from autograder.course.master import Master
from autograder.errors import UserError
from autograder.files import files_under, is_clutter

# The start of `from name`, `%run name`, `import name` or `import a as b, name`.
_IMPORTS = r"(from +|run +|import +([\w.]+( +as +\w+)? *, *)*)"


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
    files = named_files(path.parent, text)
    config = source.config | {"name": settings.get("assignment_name"), "files": files}
    return replace(source, config=config, answers=question_names(tests), solution=None, tests=tests)


def named_files(folder: Path, text: str) -> list[str]:
    """List what `text` names in the folder, and what the modules among that name in turn."""
    found = [path for path in sorted(folder.iterdir()) if _is_support(path, text)]
    modules = [path.read_text("utf-8", "replace") for path in found if path.suffix == ".py"]
    if unread := [code for code in modules if code not in text]:
        return named_files(folder, "\n".join([text, *unread]))
    return [path.name for path in found]


def _is_support(path: Path, text: str) -> bool:
    """Whether `text`, the handout and its tests, names this file or folder.

    Nothing else is taken, because the folder may also hold rosters and submissions.
    """
    is_imported = re.search(_IMPORTS + rf"{re.escape(path.stem)}\b", text)
    if path.suffix == ".py":
        return bool(is_imported)
    if path.is_file() or is_clutter(path.name):
        return path.name in text and path.suffix != ".ipynb" and not is_clutter(path.name)
    inside = list(files_under(path))
    if path.name in ("tests", "results") or any(file.suffix == ".ipynb" for file in inside):
        return False
    is_named = re.search(rf"""['"`/(]{re.escape(path.name)}['"`/.\\ ]""", text)
    return bool(is_named or is_imported) or path.name == "data"
