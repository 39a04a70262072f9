"""Runs one notebook from top to bottom, and finds what goes wrong in it.

An error costs one statement. If a statement kills the process or passes a limit, the notebook is
run again from the top without it. Runs repeat exactly, because randomness is seeded.
"""

import base64
import sys
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple, Protocol

from pydantic import TypeAdapter

from autograder.errors import GraderError
from autograder.judge.execution import replies
from autograder.judge.execution.connection import Connection
from autograder.judge.execution.nbgrader_cells import end_of_notebook
from autograder.judge.execution.replies import MAX_KEPT, Raised
from autograder.judge.execution.spec import ExecutionSpec
from autograder.notebook import defined_in
from autograder.results import Figure, Note, Problem, printable
from autograder.sandbox.client import Sandbox
from autograder.sandbox.process import Died, Process

NOTEBOOK_FACTOR = 20  # all cells together get this many times the limit for one
MAX_RESTARTS = 50


class _Step(NamedTuple):
    cell: int
    line: int
    has_code: bool
    checks: list[str]


_PLAN = TypeAdapter(list[_Step])
_FIGURES = TypeAdapter(list[tuple[int, bytes]])
NAMES = TypeAdapter(list[str])


class Observer(Protocol):
    """Is told how a run goes, so that it can keep the notebook's state on the way."""

    def started(self) -> None: ...

    def reached(self, question: str, connection: Connection) -> bool:
        """The notebook is at a question's last check, and has more to run. Return True to pause."""

    def ended(self, connection: Connection) -> None: ...

    def takes_blame(self, process: Process) -> bool:
        """Whether what it has kept may have killed the process, in which case it keeps no more."""


class NotebookExecution:
    def __init__(self, sandbox: Sandbox, spec: ExecutionSpec, copies: int) -> None:
        """`copies` is how many forks its processes may have beside the notebook's own."""
        self.spec, self.notebook = spec, spec.notebook
        self.notes: dict[Note, None] = {}
        self.names: list[str] = []  # that are defined at the end
        self.figures: tuple[Figure, ...] = ()
        self.seconds, self.peak_memory = 0.0, 0
        self.end = 0  # how many steps are run
        self._sandbox, self._copies = sandbox, copies
        self._ran_cleanly = {cell.number for cell in spec.cells if cell.ran_cleanly}
        self._steps: list[_Step] = []
        self._positions: dict[str, int] = {}
        self._problems: dict[int, Problem] = {}  # by step
        self._fatal: set[int] = set()
        self._abandoned_before: dict[int, int | None] = {}  # by step: the last cell to have failed
        self._at = 0  # the step that is running
        self._is_rerun = False  # whether the notebook has once been run to its end
        self._processes: list[Process] = []

    @property
    def problems(self) -> tuple[Problem, ...]:
        fatal_first = sorted(self._problems, key=lambda step: (step not in self._fatal, step))
        return tuple(self._problems[step] for step in sorted(fatal_first[:MAX_KEPT]))

    def unsaved_errors(self, before: int) -> list[Problem]:
        """The errors in the first steps whose cells, by their saved outputs, once ran cleanly."""
        return [
            problem
            for step, problem in self._problems.items()
            if step < before and self._steps[step].cell in self._ran_cleanly
        ]

    def close(self) -> None:
        for process in self._processes:
            process.close()
            self.peak_memory = max(self.peak_memory, process.monitor.peak_memory)

    def add_notes(self, notes: Iterable[tuple[Any, str]]) -> None:
        for kind, subject in () if self.spec.has_secret_files else notes:
            if kind not in ("forbidden", "stub") and len(self.notes) < MAX_KEPT:
                self.notes[Note(kind, printable(subject, 100))] = None

    def position(self, question: str) -> int:
        """How many steps come before the question's tests."""
        return min(self._positions.get(question, self.end), self.end)

    def last_position(self, question: str) -> int:
        """How many steps come before the end of the question's notebook. There may be several."""
        return self.position(end_of_notebook(question))

    def is_defined_later(self, name: str, question: str) -> bool:
        start, stop = self.position(question), self.last_position(question)
        if stop == self.end:
            return start < stop and name in self.names
        later = {step.cell for step in self._steps[start:stop]}
        return any(name in defined_in(c.source) for c in self.notebook.code if c.number in later)

    def run(self, observer: Observer | None = None, stop: int | None = None) -> Connection:
        """Run `stop` steps, or all of them, in a new process."""
        is_first = not self._is_rerun
        while True:
            spec = self.spec
            preloaded = spec.libraries if spec.preloads else ()
            process = Process(self._sandbox, spec.files, spec.limits, self._copies, preloaded)
            self._processes.append(process)
            connection = Connection(process, process.channel, spec.substitutes)
            self._load(connection)
            self._at = 0
            try:
                self._run_steps(connection, observer, stop)
                return connection
            except Died as death:
                if not (observer and observer.takes_blame(process)):
                    self._blame(str(death))
            finally:
                self.seconds += process.monitor.seconds if is_first else 0

    def resume(self, connection: Connection, start: int, stop: int | None = None) -> None:
        """Run more steps in a process that was stopped at `start`. It may raise `Died`."""
        self._run_steps(connection, None, stop, start)

    def _load(self, connection: Connection) -> None:
        spec = self.spec
        connection.process.allow(max(spec.limits.seconds, 10))
        try:
            steps = connection.fetch(_PLAN, "load", spec.cells, spec.shipped, spec.libraries)
            if spec.draws:
                connection.ask("draw")
        except Died as death:
            raise GraderError(f"Reading the notebook's code {death}.") from None
        if not self._steps:
            self._steps = steps
            for number, step in enumerate(steps, 1):
                step.checks[:] = [spec.aliases.get(name, name) for name in step.checks]
                self._positions |= dict.fromkeys(step.checks, number)
            self.end = max((n for n, step in enumerate(steps, 1) if step.has_code), default=0)
            self._place_unchecked()
        if given := spec.substitutes:
            values = {name: (value, self._answer(q)) for name, (value, q) in given.values.items()}
            connection.ask("substitute", sorted(given.functions), values)

    def _answer(self, question: str) -> list[int]:
        """The steps that run between the question before this one and this one's tests."""
        stop = self.position(question)
        start = max((each for each in self._positions.values() if each < stop), default=0)
        steps = [index for index in range(stop) if self._steps[index].has_code]
        return [index for index in steps if index >= start] or steps[-1:]

    def _place_unchecked(self) -> None:
        """Test each question that the notebook does not check where its answer ends."""
        for question, cell in self.spec.answer_ends.items():
            if question not in self._positions:
                before = next((n for n, step in enumerate(self._steps) if step.cell >= cell), 0)
                if before:
                    self._steps[before - 1].checks.append(question)
                    self._positions[question] = before

    def _run_steps(
        self, connection: Connection, observer: Observer | None, stop: int | None, start: int = 0
    ) -> None:
        if observer:
            observer.started()
        cell = None
        abandoned = self._abandoned_before.get(start)
        for index, step in enumerate(self._steps[start:stop], start):
            if step.cell != cell:
                cell = step.cell
                connection.process.allow(self.spec.limits.seconds)
                self._stop_if_spent(index, connection.process)
            if index >= self.end:
                break
            if step.has_code and index not in self._fatal:
                self._at = index
                raised = self._run_step(connection, index, only_definitions=cell == abandoned)
                if raised and raised.ends_cell and cell not in self._ran_cleanly:
                    abandoned = cell
            self._abandoned_before[index + 1] = abandoned
            for question in step.checks:
                is_last_check = self.position(question) == index + 1 < self.end
                if observer and is_last_check and observer.reached(question, connection):
                    return
        if observer:
            observer.ended(connection)
        if not self._is_rerun and stop is None:
            self._read_results(connection)
            self._is_rerun = True

    def _read_results(self, connection: Connection) -> None:
        self.names = connection.fetch(NAMES, "names")
        if self.spec.draws:
            drawn = connection.fetch(_FIGURES, "figures")[:MAX_KEPT]
            self.figures = tuple(Figure(n, base64.b64encode(png).decode()) for n, png in drawn)

    def _run_step(
        self, connection: Connection, index: int, *, only_definitions: bool
    ) -> Raised | None:
        reply = connection.ask("step", index, only_definitions)
        raised: Raised | None = reply.value if reply.outcome == "raised" else None
        if not self._is_rerun:
            self.add_notes(reply.notes)
            if raised:
                self._problems[index] = self._explain(raised, index)
        return raised

    def _explain(self, raised: Raised, index: int) -> Problem:
        problem = raised.problem(self.notebook, with_text=not self.spec.has_secret_files)
        if not problem.frames:
            problem = self._problem(index, problem.message)
        if raised.name == "SyntaxError" and self._may_be_newer_syntax(index):
            theirs = ".".join(map(str, self.notebook.python))
            why = f"The notebook was written for Python {theirs}, which is newer than the grader's."
            problem = replace(problem, message=f"{problem.message}. {why}", fatal=True)
        return problem

    def _may_be_newer_syntax(self, index: int) -> bool:
        failed_for_author = (cell.number for cell in self.spec.cells if cell.has_saved_error)
        is_newer = self.notebook.python > sys.version_info[:2]
        return is_newer and self._steps[index].cell not in failed_for_author

    def _blame(self, why: str) -> None:
        """Leave the step that was running out of later runs, or else end them before it."""
        if self._at in self._fatal or len(self._fatal) >= MAX_RESTARTS:
            if not self.end:
                raise GraderError(f"A process with no code to run {why}.")
            self.end = min(self._at, self.end - 1)
            why += ", and nothing after it was run"
        self._fatal.add(self._at)
        self._problems[self._at] = self._problem(self._at, f"This line {why}.", fatal=True)

    def _stop_if_spent(self, index: int, process: Process) -> None:
        budget = NOTEBOOK_FACTOR * self.spec.limits.seconds
        is_new = not self._is_rerun and max(self._fatal, default=0) < index < self.end
        if is_new and self.seconds + process.monitor.seconds > budget:
            self.end = index
            why = f"The notebook had used its {budget:.3g} seconds, so it was stopped before here."
            self._problems[index] = self._problem(index, why, fatal=True)

    def _problem(self, index: int, message: str, *, fatal: bool = False) -> Problem:
        step = self._steps[index]
        return Problem(message, (replies.frame(self.notebook, step.cell, step.line),), fatal)
