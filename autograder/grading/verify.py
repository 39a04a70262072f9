"""Checks an assignment's tests by grading known right and wrong answers, under several seeds."""

import contextlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import get_args

from autograder import notebook
from autograder.course import release
from autograder.course.assignment import Assignment
from autograder.course.config import suggest
from autograder.course.variants import AnswerVariant, Kind, answer_variants
from autograder.errors import UserError
from autograder.grading.local import Job, LocalBackend
from autograder.notebook import Cell, Notebook
from autograder.results import PointScheme, Result
from autograder.submissions.selection import Submission

SEEDS = 3


@dataclass(frozen=True)
class Proof:
    rubric: PointScheme
    answers: dict[AnswerVariant, Result]  # under the course's own seed
    faults: list[str]


def verify(assignment: Assignment, jobs: int) -> Proof:
    """Raises `UserError` if the reference itself fails under the course's seed."""
    handout, name = release.handout(assignment), assignment.handout.name
    untouched = notebook.parse(name, handout[name])
    faults = dict.fromkeys(release.audit(assignment, handout), "")
    first = _prove(assignment, untouched, jobs, thorough=True)
    faults |= dict.fromkeys(first.faults, "")
    for step in range(1, SEEDS):
        settings = assignment.settings.model_copy(update={"seed": assignment.settings.seed + step})
        try:
            found = _prove(
                replace(assignment, settings=settings), untouched, jobs, thorough=False
            ).faults
        except UserError as error:
            found = [str(error)]
        for fault in found:
            faults.setdefault(fault, f"With `seed: {settings.seed}`: ")
    return replace(first, faults=[prefix + fault for fault, prefix in faults.items()])


def _prove(assignment: Assignment, untouched: Notebook, jobs: int, *, thorough: bool) -> Proof:
    answers = [each for kind in get_args(Kind) for each in answer_variants(assignment, kind)]
    hints = {each.hint for each in answers if each.kind == "mistakes"}
    # All of this is the course's own code, so a machine that cannot confine will do.
    backend = LocalBackend(Job(assignment, fallback="unconfined"))

    def grade(answer: AnswerVariant) -> Result:
        whole = thorough and answer.kind == "right"  # later questions must work with it too
        submission = _answering(assignment, answer, whole=whole)
        return backend.grade(submission, None if whole else answer.question)

    with ThreadPoolExecutor(jobs) as pool, contextlib.closing(backend):
        rubric = backend.rubric()
        if strays := [each for each in answers if each.question not in rubric.questions]:
            raise UserError(f"{_path(strays[0])} is in a folder that names no tested question.")
        results = dict(zip(answers, pool.map(grade, answers), strict=True))
        faults = [*_misfits(assignment, rubric, backend), *_unearned(untouched, backend)]
    faults += [f"{_path(a)} {why}" for a in answers if (why := _fault(a, results[a], hints))]
    return Proof(rubric, results, faults)


def _answering(assignment: Assignment, answer: AnswerVariant, *, whole: bool) -> Submission:
    assert assignment.master.solution
    cells = assignment.master.solution.cells
    at = next((n for n, cell in enumerate(cells) if answer.question in cell.checks), len(cells))
    own = Cell(cells[min(at, len(cells) - 1)].number, "code", answer.source)
    return Submission(
        Notebook((*cells[:at], own, *cells[at : None if whole else at + 1])),
        assignment.solution_files,
    )


def _misfits(assignment: Assignment, rubric: PointScheme, backend: LocalBackend) -> Iterator[str]:
    """Report public checks that the solution fails, and questions and tests that do not pair."""
    master = assignment.master
    assert master.solution
    for verdict in backend.grade(
        Submission(master.solution, assignment.solution_files), purpose="check"
    ).verdicts:
        if verdict.failure:
            why = verdict.failure.message
            yield f"The reference fails the public check {verdict.test.title}: {why}"
    for name in rubric.questions if master.questions else ():
        if name not in master.questions:
            yield f"The solution has no question `{name}`. {suggest(name, list(master.questions))}"
    for name, settings in master.questions.items():
        if not settings.get("manual") and name not in rubric.questions:
            yield f"`{name}` has no tests. Write some, or give it `manual: true`."


def _unearned(untouched: Notebook, backend: LocalBackend) -> Iterator[str]:
    nothing = backend.grade(Submission(Notebook(()), {}))
    idle = [verdict.test for verdict in nothing.verdicts if not verdict.failure]
    for test in idle:
        yield f"{test.id} passes an empty notebook: it never depends on the student's code."
    blank = backend.grade(Submission(untouched, {}))
    if blank.score() is None:
        yield f"The untouched handout cannot be graded: {blank.reason}"
    for verdict in blank.verdicts:
        if blank.earned(verdict) and verdict.test not in idle:
            yield f"{verdict.test.id} gives points to the untouched handout."


def _fault(answer: AnswerVariant, result: Result, hints: set[str]) -> str:
    """Say what is wrong with a variant's result, in words that follow its path, or return ""."""
    if result.score() is None:
        return f"cannot be graded: {result.reason}"
    if result.problems:
        return f"meets an error: {result.problems[0].message}"
    failed = [(v.test, v.failure) for v in result.verdicts if v.failure]
    if answer.kind == "right":
        return f"fails {failed[0][0].id}: {failed[0][1].message}" if failed else ""
    if not any(test.points for test, _ in failed):
        return "loses no points. Add a test that catches it."
    hint = failed[0][1].hint
    if answer.kind == "unlisted":
        return f'is not a listed mistake, yet gets the hint "{hint}"' if hint in hints else ""
    if not answer.hint:
        return "has no docstring to be its hint."
    if hint != answer.hint:
        return "does not get its own hint. Add a test that tells it from the other mistakes."
    return ""


def _path(answer: AnswerVariant) -> str:
    return f"{answer.kind}/{answer.question}/{answer.name}.py"
