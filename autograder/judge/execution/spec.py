"""What a notebook finds around it when it runs: files, limits and otter's seeds."""

from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import Any

from autograder.course.assignment import Assignment
from autograder.course.formats.nbgrader.source import Source
from autograder.judge.execution.answer_ends import AnswerEnds
from autograder.judge.execution.connection import Substitutes
from autograder.judge.execution.nbgrader_cells import HIDDEN_TESTS, cells_to_run
from autograder.notebook import Cell, Notebook
from autograder.sandbox.client import Sandbox
from autograder.sandbox.limits import Limits
from autograder.sandbox.preload import slow_imports
from autograder.sandbox.process import FOLDER
from autograder.submissions.selection import Submission


@dataclass(frozen=True)
class ExecutionSpec:
    notebook: Notebook  # as submitted
    cells: list[Cell]  # as run
    files: dict[str, bytes]
    shipped: list[str]  # the paths of the course's files: untouched copies, unless withheld
    aliases: Mapping[str, str]  # from a name in `grader.check` to its question, where they differ
    limits: Limits
    has_secret_files: bool = False  # in which case no text from its process may be shown
    answer_ends: Mapping[str, int] = field(default_factory=dict)  # the cell after each answer
    draws: bool = False  # whether its figures are wanted
    reads: Mapping[str, Set[str]] = field(default_factory=dict)  # by question, if tests only read
    substitutes: Substitutes | None = None
    libraries: tuple[str, ...] = ()  # the slow ones that it imports
    preloads: bool = False  # whether those are imported before its process is forked
    in_passing: Set[str] = frozenset()  # the questions that may be tested as the notebook runs
    may_pause: bool = False  # whether that may be in its first run
    replays_tests: bool = False  # whether nbgrader's visible tests are among its cells
    replays_hidden: bool = False  # and its hidden ones


class CourseFiles:
    """An assignment's data, ready to be put around any notebook."""

    def __init__(self, assignment: Assignment, sandbox: Sandbox, aliases: dict[str, str]) -> None:
        self.assignment, self._aliases = assignment, aliases
        data = assignment.data
        self.withheld = {name: data[name] for name in sorted(data) if name in assignment.withheld}
        self._public = {name: data[name] for name in data if name not in self.withheld}
        self._shared = sandbox.share(self._public)
        self._answer_ends = AnswerEnds(assignment.master)

    def spec(self, submission: Submission, limits: Limits, secrets: Set[str]) -> ExecutionSpec:
        """`secrets` are the withheld files that the notebook gets."""
        cells = [cell for cell in submission.notebook.cells if cell.kind == "code" or cell.checks]
        replays_hidden, is_secret = HIDDEN_TESTS in secrets, bool(secrets)
        secrets = secrets - {HIDDEN_TESTS}
        if isinstance(source := self.assignment.master, Source):
            cells = cells_to_run(submission.notebook, source, with_hidden=replays_hidden)
        if (settings := self.assignment.master.grading).get("seed") is not None:
            cells = list(_seeded(cells, settings))
        replaced = self.assignment.editable & submission.files.keys()
        data = {name: content for name, content in self._public.items() if name not in replaced}
        data |= {name: self.withheld[name] for name in sorted(secrets)}
        files, shipped = _merge(data, submission.files), [*self._shared, *sorted(secrets)]
        ends = self._answer_ends.find(submission.notebook)
        spec = ExecutionSpec(
            submission.notebook,
            cells,
            files,
            shipped,
            self._aliases,
            limits,
            is_secret,
            ends,
            replays_tests=isinstance(source, Source),
            replays_hidden=replays_hidden,
        )
        modules = (code.decode(errors="replace") for n, code in files.items() if n.endswith(".py"))
        return replace(spec, libraries=slow_imports([*submission.notebook.sources, *modules]))


def _seeded(cells: list[Cell], settings: dict[str, Any]) -> Iterator[Cell]:
    """Seed as otter does: before each check, and each cell that has no cell magic."""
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
