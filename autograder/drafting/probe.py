"""Runs the solved notebook as the grader would, and notes what each answer gives.

It is the instructor's own code, so it is not confined. Each run has a process and a copy of the
data of its own.
"""

import ast
import contextlib
import copy
import inspect
import os
import random
import sys
import tempfile
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from autograder.drafting import comparison
from autograder.drafting.answers import Answer
from autograder.drafting.calls import Example, Recorder
from autograder.drafting.draft import CannotDraft, DraftTest
from autograder.drafting.functions import draft_function
from autograder.files import relative_name, write_whole
from autograder.judge.objects.compare import is_identical
from autograder.notebook import Cell
from autograder.sandbox.runtime import io_shims
from autograder.sandbox.runtime.cells import Step, cell_filename, plan
from autograder.sandbox.runtime.figures import latest_plot
from autograder.sandbox.runtime.plot_data import PlotData, has_marks
from autograder.sandbox.runtime.shell import Shell


@dataclass
class Observation:
    """What one answer gave in one run."""

    error: str = ""
    is_approximate: bool = False  # whether a solver has been used, here or above
    before: dict[str, Any] = field(default_factory=dict)  # its variables, before it changed them
    values: dict[str, dict[str, Any]] = field(default_factory=dict)  # by name: `comparison.views`
    kinds: dict[str, str] = field(default_factory=dict)  # the name of each variable's type
    columns: set[Any] = field(default_factory=set)  # those of every table above it
    plot: PlotData | None = None
    examples: dict[str, list[Example]] = field(default_factory=dict)  # by function or class
    drafts: dict[str, DraftTest | CannotDraft] = field(default_factory=dict)  # likewise

    def has_changed(self, name: str) -> bool:
        """Whether the variable's data is new, which it is not after a line such as `t.head()`."""
        found = self.values.get(name, {})
        return bool(found) and not is_identical(found.get("{value}"), self.before.get(name, ...))


@dataclass
class Run:
    observations: dict[int, Observation]  # by cell number
    first_opened: dict[str, bool]  # by path from the notebook: whether it was to read the file
    errors: dict[int, str]  # by cell number


def probe(
    cells: list[Cell], answers: list[Answer], data: dict[str, bytes], seed: int, first: Run | None
) -> Run:
    """Run the notebook. This changes the process for good, so call it in a new one.

    Given the `first` run, also draft the tests of the functions whose calls that recorded.
    """
    with (
        # Windows cannot delete a file that the notebook has left open.
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary,
        open(os.devnull, "w") as nowhere,
        warnings.catch_warnings(action="ignore"),
    ):
        (folder := Path(temporary, "notebook").resolve()).mkdir()
        for name, content in data.items():
            write_whole(folder / name, content)
        for descriptor in (1, 2):
            os.dup2(nowhere.fileno(), descriptor)
        with contextlib.chdir(folder):
            sys.path.insert(0, str(folder))
            io_shims.install()
            io_shims.ship(list(data))
            return _Probe(folder, seed, first).run(cells, answers)


class _Probe:
    def __init__(self, folder: Path, seed: int, first: Run | None) -> None:
        self._folder, self._seed, self._first = folder, seed, first
        self._shell = Shell.create()
        self._namespace: dict[str, Any] = self._shell.user_ns
        self._run = Run({}, {}, {})
        self._is_approximate = False
        self._recorders: list[tuple[Observation, str, Recorder]] = []

    def run(self, cells: list[Cell], answers: list[Answer]) -> Run:
        sys.addaudithook(self._note_file)
        random.seed(self._seed)
        np.random.seed(self._seed)
        by_number = {answer.cell.number: answer for answer in answers}
        for cell in cells:
            self._is_approximate |= comparison.is_iterative(cell.source)
            if answer := by_number.get(cell.number):
                self._run.observations[cell.number] = self._observe(answer)
            else:
                all(map(self._step, plan([cell])))
        for seen, name, recorder in self._recorders:
            seen.examples[name] = recorder.examples
        return self._run

    def _step(self, step: Step) -> bool:
        """Run one statement, and return whether it succeeded."""
        try:
            self._shell.run_step(step)
        except (Exception, SystemExit) as error:
            self._run.errors[step.cell] = f"{type(error).__name__}: {error}"
            self._shell.figures.close(step.cell)
        return step.cell not in self._run.errors

    def _observe(self, answer: Answer) -> Observation:
        namespace, seen = self._namespace, Observation(is_approximate=self._is_approximate)
        has_begun = has_drawn = False
        for step in plan([answer.with_result]):
            is_marked, artists = _is_marked(step, answer), self._artists()
            if is_marked and not has_begun:
                has_begun = True
                self._note_start(answer, seen)
            with self._other_random_numbers() if is_marked else contextlib.nullcontext():
                if not self._step(step):
                    return Observation(error=self._run.errors[step.cell])
            has_drawn |= is_marked and not self._artists() <= artists
            self._watch_new_functions(answer, seen)
        if has_drawn and has_marks(drawn := latest_plot()):
            seen.plot = drawn
        for name in (name for name in (*answer.names, answer.result) if name in namespace):
            if name in seen.examples:
                self._draft(name, answer, seen)
            elif not inspect.ismodule(namespace[name]):
                seen.values[name] = copy.deepcopy(comparison.views(namespace[name], namespace))
                seen.kinds[name] = type(namespace[name]).__name__
        return seen

    def _note_start(self, answer: Answer, seen: Observation) -> None:
        namespace = self._namespace
        known = [name for name in answer.names if comparison.is_data(namespace.get(name))]
        seen.before = {name: copy.deepcopy(namespace[name]) for name in known}
        tables = (each for each in namespace.values() if isinstance(each, pd.DataFrame))
        seen.columns = {column for table in tables for column in table if type(column) is str}

    def _watch_new_functions(self, answer: Answer, seen: Observation) -> None:
        for name in answer.names:
            value = self._namespace.get(name)
            is_code = inspect.isfunction(value) or inspect.isclass(value)
            is_new = is_code and value.__module__ == "__main__" and name not in seen.examples
            if is_new and not _is_defined_above(value, answer):
                seen.examples[name] = []
                if not self._first:
                    self._recorders.append((seen, name, recorder := Recorder(self._namespace)))
                    recorder.watch(name)

    def _draft(self, name: str, answer: Answer, seen: Observation) -> None:
        if not self._first or self._seed > 1:
            return
        examples = self._first.observations[answer.cell.number].examples.get(name, [])
        states = random.getstate(), np.random.get_state()
        try:
            seen.drafts[name] = draft_function(
                name, examples, self._namespace, answer.code, self._is_approximate
            )
        except CannotDraft as reason:
            seen.drafts[name] = reason
        self._shell.figures.close(answer.cell.number)
        random.setstate(states[0])
        np.random.set_state(states[1])

    def _artists(self) -> set[object]:
        figures = self._shell.figures.latest()
        return {each for figure in figures for axes in figure.axes for each in axes.get_children()}

    @contextlib.contextmanager
    def _other_random_numbers(self) -> Iterator[None]:
        """Give marked code other draws than the notebook's seed does, as a student's would get.

        A generator that the code does not use is put back as it was.
        """
        held = (each for each in self._namespace.values() if isinstance(each, np.random.Generator))
        generators = {each.bit_generator for each in held} | {np.random.mtrand._rand._bit_generator}
        before = {each: each.state for each in generators}
        python_before = random.getstate()
        for each in generators:
            each.random_raw(1009 * self._seed)
        random.randbytes(1009 * self._seed)
        moved, python_moved = {each: repr(each.state) for each in generators}, random.getstate()
        yield
        for each in generators:
            if repr(each.state) == moved[each]:
                each.state = before[each]
        if random.getstate() == python_moved:
            random.setstate(python_before)

    def _note_file(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in ("open", "sqlite3.connect") and isinstance(arguments[0], str | os.PathLike):
            path = Path(os.path.abspath(arguments[0]))
            if path.is_relative_to(self._folder.parent):
                is_read = event != "open" or not arguments[2] & os.O_CREAT
                self._run.first_opened.setdefault(relative_name(path, self._folder), is_read)


def _is_marked(step: Step, answer: Answer) -> bool:
    if not isinstance(step.statement, ast.stmt) or answer.cell.source.startswith("%%"):
        return True
    return not answer.lines.isdisjoint(range(step.line, (step.statement.end_lineno or 0) + 1))


def _is_defined_above(value: Any, answer: Answer) -> bool:
    """Whether it is an earlier cell's function, which this cell has yet to define again."""
    code = getattr(inspect.unwrap(value), "__code__", None)
    return code is not None and code.co_filename != cell_filename(answer.cell.number)
