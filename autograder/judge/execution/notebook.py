"""One notebook, run from top to bottom, and throwaway copies of it for its questions.

An error costs one statement. If a statement kills the process or passes a limit, the notebook is
run again from the top without it; a notebook that has no such statement pays nothing for this.

A copy is normally a fork made in passing, which sleeps until the notebook has ended. Where a fork
would not be faithful (the notebook had threads, or a file has changed since) the notebook is run
again up to the question instead. Runs repeat exactly, because randomness is seeded.

A question whose tests only look at plain data needs no fork. A snapshot of that data is taken in
passing, and when the notebook has ended one process, the reader, answers from each in turn.
"""

import base64
import contextlib
import sys
from dataclasses import replace
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from autograder.errors import GraderError
from autograder.judge.execution import replies
from autograder.judge.execution.connection import Connection, Substitutes
from autograder.judge.execution.replies import Raised, Reply
from autograder.judge.execution.spec import ExecutionSpec
from autograder.results import Figure, Note, Problem, printable
from autograder.sandbox.client import Sandbox
from autograder.sandbox.process import Died, Process

NOTEBOOK_FACTOR = 20  # all cells together get this many times the limit for one
MAX_RESTARTS = 50
_MAX_KEPT = 100  # problems, notes and figures


class _Step(NamedTuple):
    cell: int
    line: int
    has_code: bool
    checks: list[str]


_PLAN = TypeAdapter(list[_Step])
_NAMES = TypeAdapter(list[str])
_FIGURES = TypeAdapter(list[tuple[int, bytes]])


class NotebookExecution:
    def __init__(
        self,
        sandbox: Sandbox,
        stage: ExecutionSpec,
        questions: list[str],
        substitutes: Substitutes | None = None,
    ) -> None:
        self.notebook, self.limits = stage.notebook, stage.limits
        self.notes: dict[Note, None] = {}
        self.names: list[str] = []  # that are defined at the end
        self.figures: tuple[Figure, ...] = ()
        self.seconds, self.peak_memory = 0.0, 0
        self._sandbox, self._stage, self._substitutes = sandbox, stage, substitutes
        self._waiting = list(questions)
        self._ran_cleanly = {cell.number for cell in stage.cells if cell.ran_cleanly}
        self._steps: list[_Step] = []
        self._positions: dict[str, int] = {}  # how many steps come before each question
        self._end = 0
        self._problems: dict[int, Problem] = {}  # by step
        self._fatal: set[int] = set()
        self._at = 0  # the step that is running
        self._forks = True  # whether copies may be forks
        self._ended = False  # whether the notebook has once been run to its end
        self._files_at_end: set[Any] = set()
        self._processes: list[Process] = []
        self._sleeping: dict[str, tuple[Connection, set[Any]]] = {}
        self._copies: dict[tuple[str, int], Connection] = {}
        self._reads = dict(stage.reads)
        self._snapshots: set[str] = set()
        self._reader: Connection | None = None
        self._is_spent = False  # whether tests have been let into the original process
        try:
            self._main = self._play()
        except BaseException:
            self.close()
            raise
        self._ended = True

    @property
    def problems(self) -> tuple[Problem, ...]:
        fatal_first = sorted(self._problems, key=lambda step: (step not in self._fatal, step))
        return tuple(self._problems[step] for step in sorted(fatal_first[:_MAX_KEPT]))

    def close(self) -> None:
        for process in self._processes:
            process.close()
            self.peak_memory = max(self.peak_memory, process.monitor.peak_memory)

    def note(self, reply: Reply) -> None:
        for kind, subject in reply.notes:
            if kind not in ("forbidden", "stub") and len(self.notes) < _MAX_KEPT:
                self.notes[Note(kind, printable(subject, 100))] = None

    def position(self, question: str) -> int:
        return min(self._positions.get(question, self._end), self._end)

    def is_defined_later(self, name: str, question: str) -> bool:
        return self.position(question) < self._end and name in self.names

    def stop_forking(self, process: Process) -> bool:
        """Whether a death may be our fault: sleeping copies keep memory that the notebook freed."""
        is_memory = process.monitor.breach == process.monitor.quota.out_of_memory
        if not (is_memory and self._forks and (self._sleeping or self._snapshots)):
            return False
        self._forks = False
        return True

    def outgrow_snapshot(self, question: str, missed: set[str]) -> bool:
        """Whether a test looked for a name that it did not look for in the solution."""
        if question not in self._snapshots or missed <= self._reads[question]:
            return False
        self._snapshots.remove(question)
        del self._reads[question]
        self._copies.pop((question, self.position(question)), None)
        return True

    def copy(self, question: str, *, at_end: bool = False) -> Connection:
        """The copy that this question's tests share, or a new one if that has died."""
        key = question, self._end if at_end else self.position(question)
        if key not in self._copies or self._copies[key].process.closed:
            self._copies[key] = self._fork_at(*key) or self._play(stop=key[1])
        return self._copies[key]

    def imported(self) -> list[str]:
        """What the notebook and its tests have had to import. Never ask a submission.

        Nothing is named while a thread runs: a module may need it, and no fork would have it.
        """
        names = []
        for line in (self._main, *self._copies.values()):
            if not line.process.has_threads_anywhere():
                with contextlib.suppress(Died):
                    names += line.fetch(_NAMES, "imported")
        return names

    def finish(self, question: str) -> None:
        """Throw away a question's copies."""
        self._waiting.remove(question)
        for line in [self._copies.pop(key) for key in list(self._copies) if key[0] == question]:
            if line is not self._reader:
                line.channel.close()
                if line.channel is line.process.channel:
                    line.process.close()

    def _fork_at(self, question: str, position: int) -> Connection | None:
        if not self._forks:
            return None
        if self._main.process.closed:
            self._main = self._play()
        if question in self._snapshots and position == self.position(question):
            return self._recall(question)
        if position < self._end:
            line, files = self._sleeping.pop(question, (None, set()))
        else:
            line, files = self._ending(is_needed=self._waiting != [question]), self._files_at_end
        return line if line and not line.process.closed and files <= line.process.files() else None

    def _recall(self, question: str) -> Connection | None:
        if not self._reader and not self._main.process.has_threads():
            others = set(self._waiting) - self._snapshots
            self._reader = self._ending(is_needed=self._end in map(self.position, others))
        with contextlib.suppress(Died):
            if self._reader and self._reader.ask("recall", question).outcome == "value":
                return self._reader
        return None

    def _ending(self, *, is_needed: bool) -> Connection | None:
        """The notebook as it ended: the original itself, unless another question needs that."""
        if self._is_spent:
            return None
        if not is_needed:
            self._is_spent = True
            return self._main
        with contextlib.suppress(Died):
            return self._fork(self._main)
        return None

    def _fork(self, line: Connection) -> Connection | None:
        return None if line.process.has_threads() else line.fork()

    def _play(self, stop: int | None = None) -> Connection:
        """Run `stop` steps or, leaving copies on the way, all of them."""
        while True:
            process = Process(self._sandbox, self._stage.files, self.limits, 2 * len(self._waiting))
            self._processes.append(process)
            line = Connection(process, process.channel, self._substitutes)
            self._load(line)
            self._at = 0
            try:
                self._run_steps(line, stop)
                return line
            except Died as death:
                if not self.stop_forking(process):
                    self._blame(str(death))
            finally:
                self.seconds += 0 if self._ended else process.monitor.seconds

    def _load(self, line: Connection) -> None:
        names = self._substitutes.names if self._substitutes else ()
        line.process.allow(max(self.limits.seconds, 10))
        try:
            steps = line.fetch(_PLAN, "load", self._stage.cells, self._stage.shipped, names)
            if self._stage.draws:
                line.ask("draw")
        except Died as death:
            raise GraderError(f"Reading the notebook's code {death}.") from None
        if not self._steps:
            self._steps = steps
            for number, step in enumerate(steps, 1):
                step.checks[:] = [self._stage.aliases.get(name, name) for name in step.checks]
                self._positions |= dict.fromkeys(step.checks, number)
            self._end = max((n for n, step in enumerate(steps, 1) if step.has_code), default=0)

    def _run_steps(self, line: Connection, stop: int | None) -> None:
        if stop is None:
            self._sleeping, self._snapshots, self._reader, self._is_spent = {}, set(), None, False
        cell = abandoned = None
        for index, step in enumerate(self._steps[:stop]):
            if step.cell != cell:
                cell = step.cell
                line.process.allow(self.limits.seconds)
                self._stop_if_spent(index, line.process)
            if index >= self._end:
                break
            if step.has_code and index not in self._fatal:
                self._at = index
                raised = self._run_step(line, index, only_definitions=cell == abandoned)
                if raised and raised.ends_cell and cell not in self._ran_cleanly:
                    abandoned = cell
            if stop is None and self._forks:
                for question in step.checks:
                    is_due = question in self._waiting and self.position(question) == index + 1
                    if is_due and index + 1 < self._end:
                        self._set_aside(line, question)
        if stop is None:
            for question in self._waiting:
                if self.position(question) == self._end:
                    self._snapshot(line, question)
            self.names = line.fetch(_NAMES, "names")
            self._files_at_end = line.process.files()
            if self._stage.draws:
                drawn = line.fetch(_FIGURES, "figures")[:_MAX_KEPT]
                self.figures = tuple(Figure(n, base64.b64encode(png).decode()) for n, png in drawn)

    def _set_aside(self, line: Connection, question: str) -> None:
        if not self._snapshot(line, question) and (copy := self._fork(line)):
            self._sleeping[question] = copy, line.process.files()

    def _snapshot(self, line: Connection, question: str) -> bool:
        names = self._reads.get(question) if self._forks else None
        if names and line.ask("snapshot", question, sorted(names)).value is True:
            self._snapshots.add(question)
        return question in self._snapshots

    def _run_step(self, line: Connection, index: int, *, only_definitions: bool) -> Raised | None:
        reply = line.ask("step", index, only_definitions)
        raised: Raised | None = reply.value if reply.outcome == "raised" else None
        if not self._ended:  # later runs come after tests have been seen, so they report nothing
            self.note(reply)
            if raised:
                self._problems[index] = self._explain(raised, index)
        return raised

    def _explain(self, raised: Raised, index: int) -> Problem:
        problem = raised.problem(self.notebook)
        if not problem.frames:
            problem = self._problem(index, problem.message)
        if raised.name == "SyntaxError" and self.notebook.python > sys.version_info[:2]:
            theirs = ".".join(map(str, self.notebook.python))
            why = f"The notebook was written for Python {theirs}, which is newer than the grader's."
            problem = replace(problem, message=f"{problem.message}. {why}", fatal=True)
        return problem

    def _blame(self, why: str) -> None:
        if self._at in self._fatal or len(self._fatal) >= MAX_RESTARTS:
            if not self._end:
                raise GraderError(f"A process with no code to run {why}.")
            self._end = min(self._at, self._end - 1)
            why += ", and nothing after it was run"
        self._fatal.add(self._at)
        self._problems[self._at] = self._problem(self._at, f"This line {why}.", fatal=True)

    def _stop_if_spent(self, index: int, process: Process) -> None:
        budget = NOTEBOOK_FACTOR * self.limits.seconds
        is_new = not self._ended and max(self._fatal, default=0) < index < self._end
        if is_new and self.seconds + process.monitor.seconds > budget:
            self._end = index
            why = f"The notebook had used its {budget:.3g} seconds, so it was stopped before here."
            self._problems[index] = self._problem(index, why, fatal=True)

    def _problem(self, index: int, message: str, *, fatal: bool = False) -> Problem:
        step = self._steps[index]
        return Problem(message, (replies.frame(self.notebook, step.cell, step.line),), fatal)
