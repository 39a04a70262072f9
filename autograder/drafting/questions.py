"""Makes a question of each marked cell, with the tests that can be drafted for it."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, field, replace
from functools import partial
from numbers import Integral
from pathlib import Path

from autograder.course.formats.otter.solution_marks import has_marks
from autograder.drafting.answers import Answer, find_answers
from autograder.drafting.draft import CannotDraft, DraftTest
from autograder.drafting.probe import Observation, Run, probe
from autograder.drafting.variables import SIMULATION_RUNS, NeedsMoreRuns, draft_plot, draft_variable
from autograder.errors import UserError
from autograder.grading.capacity import default_jobs
from autograder.judge.formats.pytest_marker import COLUMNS
from autograder.notebook import Cell


@dataclass(frozen=True)
class Question:
    name: str
    cell: Cell  # the answer, as it goes into the master
    tests: list[DraftTest] = field(default_factory=list)  # with none, it is marked by hand
    notes: list[str] = field(default_factory=list)  # what the instructor should know
    requests: list[str] = field(default_factory=list)  # what to ask for that the stub does not show


@dataclass(frozen=True)
class Draft:
    questions: list[Question]
    data: dict[str, bytes]  # the files that the notebook reads, by their paths from it
    errors: dict[int, str]  # those of the cells that are not answers, by cell number


def draft_questions(cells: list[Cell], nearby: dict[str, bytes]) -> Draft:
    """`nearby` has the files that the notebook may need."""
    answers = find_answers(cells)
    run = partial(probe, [cell for cell in cells if cell.kind == "code"], answers, nearby)
    fresh = multiprocessing.get_context("spawn")
    try:
        with ProcessPoolExecutor(default_jobs(), fresh, max_tasks_per_child=1) as pool:
            runs = [pool.submit(run, 0, None).result()]
            runs.append(pool.submit(run, 1, runs[0]).result())
            try:
                coded = [_question(answer, runs) for answer in answers]
            except NeedsMoreRuns:
                runs += pool.map(partial(run, first=None), range(2, SIMULATION_RUNS))
                coded = [_question(answer, runs) for answer in answers]
    except BrokenProcessPool:
        raise UserError("The notebook crashed Python. Check that it runs from the top.") from None
    written = [
        Question("written", c) for c in cells if c.kind == "markdown" and has_marks(c.source)
    ]
    questions = _uniquely_named(sorted(coded + written, key=lambda each: each.cell.number))
    code = "\n".join(cell.source for cell in cells if cell.kind == "code")
    # A file that the notebook writes may hold an answer. One that C code reads is not seen opened.
    is_input = {path: runs[0].first_opened.get(path, Path(path).name in code) for path in nearby}
    errors = {n: error for n, error in runs[0].errors.items() if n not in runs[0].observations}
    return Draft(questions, {path: nearby[path] for path in nearby if is_input[path]}, errors)


def _question(answer: Answer, runs: list[Run]) -> Question:
    seen = [run.observations[answer.cell.number] for run in runs]
    fallback = next(
        (name for name in answer.names if name in answer.assigned), answer.result or "answer"
    )
    if error := next((each.error for each in seen if each.error), ""):
        return Question(fallback, answer.cell, notes=[f"its solution fails with {error}"])
    tests, notes = [], []
    for subject in _subjects(answer, seen[0]):
        label = "its plot" if subject is None else f"`{subject}`"
        try:
            tests.append(test := _draft(subject, answer, seen, _counts(runs[0])))
            notes += [f"{label} {test.caveat}"] if test.caveat else []
        except CannotDraft as reason:
            notes.append(f"{label} is not tested: it {reason}")
    if not tests:
        notes = notes or ["it leaves no value and no plot to compare"]
        return Question("plot" if seen[0].plot else fallback, answer.cell, notes=notes)
    cell = answer.with_result if any(t.subject == answer.result for t in tests) else answer.cell
    shown = answer.shown | (set(answer.names) - answer.assigned)
    requests = [test.request for test in tests if test.request and test.subject not in shown]
    return Question(tests[0].subject, cell, tests, notes, requests)


def _subjects(answer: Answer, seen: Observation) -> list[str | None]:
    """List the names to test, and None for a plot."""
    names = [
        name
        for name in answer.names
        if name in (*seen.values, *seen.examples)
        and (name in answer.assigned or seen.has_changed(name))
    ]
    required = [name for name in names if name not in answer.optional]
    if seen.plot:  # a figure or its axes has no data of its own
        return [*(name for name in required if seen.values.get(name) != {}), None]
    if "{value}" in seen.values.get(answer.result, {}) and not (answer.is_peek and names):
        return [*required, answer.result]
    return [*names]


def _counts(run: Run) -> set[int]:
    """The whole numbers that are some question's answer."""
    views = (each for seen in run.observations.values() for each in seen.values.values())
    return {int(each["{value}"]) for each in views if isinstance(each.get("{value}"), Integral)}


def _draft(
    subject: str | None, answer: Answer, seen: list[Observation], counts: set[int]
) -> DraftTest:
    if subject is None:
        return draft_plot(seen)
    if subject not in seen[1].drafts:
        return draft_variable(subject, answer, seen, counts)
    if isinstance(draft := seen[1].drafts[subject], CannotDraft):
        raise draft
    return draft


def _uniquely_named(questions: list[Question]) -> list[Question]:
    """Number the names that repeat, also in another case: each names a file."""
    taken, named = set(COLUMNS), []
    for question in questions:
        options = (question.name, *(f"{question.name}_{n}" for n in range(2, len(taken) + 3)))
        name = next(each for each in options if each.casefold() not in taken)
        taken.add(name.casefold())
        named.append(replace(question, name=name))
    return named
