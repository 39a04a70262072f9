"""What a notebook finds around it when it runs: files, limits and otter's seeds."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import Any

from autograder.course.assignment import Assignment
from autograder.judge.job import Purpose
from autograder.notebook import Cell, Notebook
from autograder.sandbox.limits import Limits
from autograder.sandbox.process import FOLDER
from autograder.submissions.selection import Submission


@dataclass(frozen=True)
class ExecutionSpec:
    notebook: Notebook  # as submitted
    cells: list[Cell]  # as run
    files: dict[str, bytes]
    shipped: list[str]  # the paths of the course's files: untouched copies, unless withheld
    aliases: dict[str, str]  # from a name in `grader.check` to its question, where they differ
    limits: Limits
    draws: bool = False  # whether its figures are wanted
    reads: dict[str, set[str]] = field(default_factory=dict)  # by question, if its tests only read


def stage(
    assignment: Assignment,
    shipped: list[str],
    aliases: dict[str, str],
    submission: Submission,
    limits: Limits,
    purpose: Purpose = "grade",
) -> ExecutionSpec:
    """What a public check reports reaches the student, so that run lacks the withheld data."""
    cells = [cell for cell in submission.notebook.cells if cell.kind == "code" or cell.checks]
    if (settings := assignment.master.grading).get("seed") is not None:
        cells = list(_seeded(cells, settings))
    data, withheld = assignment.data, assignment.withheld
    if purpose == "check":
        data = {name: content for name, content in data.items() if name not in withheld}
    replaced = assignment.editable & submission.files.keys()
    data = {name: content for name, content in data.items() if name not in replaced}
    files, shipped = _merge(data, submission.files), [*shipped, *sorted(withheld & data.keys())]
    return ExecutionSpec(
        submission.notebook, cells, files, shipped, aliases, limits, purpose == "draw"
    )


def _seeded(cells: list[Cell], settings: dict[str, Any]) -> Iterator[Cell]:
    """otter seeds before every cell, and every check, that does not begin with a cell magic."""
    seed, variable = settings["seed"], settings.get("seed_variable")
    line = f"__import__('numpy').random.seed({seed}); __import__('random').seed({seed})"
    line = f"{variable} = {seed}" if variable else line
    for cell in cells:
        if cell.kind == "code" and not cell.source.startswith("%%"):
            yield Cell(0, "code", line)
        yield replace(cell, checks=())
        if cell.checks:
            yield Cell(0, "code", line, cell.checks)


def _merge(data: dict[str, bytes], own: dict[str, bytes]) -> dict[str, bytes]:
    """The course's files, and those of the student's that are not in any other file's way."""
    files: dict[str, bytes] = {}
    folders: set[str] = set()
    for name, content in (*data.items(), *own.items()):
        parents = set(map(str, PurePosixPath(name).parents))
        taken = name in files or name in folders or not parents.isdisjoint(files)
        if not taken and f"../{FOLDER}" not in (name, *parents):
            files[name] = content
            folders |= parents
    return files
