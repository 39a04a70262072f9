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
from autograder.course.formats.nbgrader.source import Source
from autograder.course.mutants import Mutant
from autograder.course.timed_tests import timed_tests
from autograder.course.variants import AnswerVariant, Kind, answer_variants
from autograder.errors import UserError
from autograder.grading.local import Job, LocalBackend
from autograder.grading.mutation import try_mutants
from autograder.notebook import Cell, Notebook
from autograder.results import PointScheme, Result
from autograder.submissions import selection
from autograder.submissions.selection import Submission

SEEDS = 3
_TIMED = (
    "reads a clock and uses the reference, whose answers are cached, so the same work would get "
    "different scores. To ask for speed, put `max_slowdown=` on its marker instead."
)


@dataclass(frozen=True)
class Proof:
    scheme: PointScheme
    answers: dict[AnswerVariant, Result]  # under the course's own seed
    faults: list[str]
    mutants: dict[Mutant, bool]  # whether each is caught; a survivor is advice, not a fault


def verify(assignment: Assignment, jobs: int) -> Proof:
    """Raises `UserError` if the reference itself fails under the course's seed."""
    with _backend(assignment, jobs) as backend:
        scheme = backend.scheme()
        handout, name = release.handout(assignment, scheme), assignment.handout.name
        untouched = notebook.parse(name, handout[name])
        if assignment.master.layout:
            untouched = selection.choose(handout, assignment.signature).notebook
        results, found = _try_answers(assignment, backend, untouched, thorough=True)
        mutants = try_mutants(assignment, backend)
    timed = [f"{test} {_TIMED}" for test in timed_tests(assignment.tests)]
    faults = dict.fromkeys([*release.audit(assignment, handout), *timed, *found], "")
    for seed in range(assignment.settings.seed + 1, assignment.settings.seed + SEEDS):
        for fault in _faults_under(seed, assignment, untouched, jobs):
            faults.setdefault(fault, f"With `seed: {seed}`: ")
    return Proof(scheme, results, [prefix + fault for fault, prefix in faults.items()], mutants)


def scheme_for_handout(assignment: Assignment) -> PointScheme | None:
    """Prove the tests, if the handout needs their points or their `AUTOTEST` lines expanded."""
    master = assignment.master
    has_autotests = isinstance(master, Source) and master.autotests
    if not master.config.get("show_question_points") and not has_autotests:
        return None
    with _backend(assignment, 1) as backend:
        return backend.scheme()


def _backend(assignment: Assignment, jobs: int) -> contextlib.closing[LocalBackend]:
    # All of the code is the course's own, so a machine that cannot confine will do,
    # and only its author reads the failures.
    options = {assignment.name: assignment.options.model_copy(update={"show": "all"})}
    settings = assignment.settings.model_copy(update={"assignments": options})
    assignment = replace(assignment, settings=settings)
    return contextlib.closing(LocalBackend(Job(assignment, fallback="unconfined"), jobs))


def _faults_under(seed: int, assignment: Assignment, untouched: Notebook, jobs: int) -> list[str]:
    reseeded = replace(assignment, settings=assignment.settings.model_copy(update={"seed": seed}))
    try:
        with _backend(reseeded, jobs) as backend:
            return _try_answers(reseeded, backend, untouched, thorough=False)[1]
    except UserError as error:
        return [str(error)]


def _try_answers(
    assignment: Assignment, backend: LocalBackend, untouched: Notebook, *, thorough: bool
) -> tuple[dict[AnswerVariant, Result], list[str]]:
    """Grade the variants and the untouched handout. Return the variants' results, and the faults.

    With `thorough`, later questions must work with each right answer too.
    """
    answers = [each for kind in get_args(Kind) for each in answer_variants(assignment, kind)]
    hints = {each.hint for each in answers if each.kind == "mistakes"}
    scheme = backend.scheme()
    if strays := [each for each in answers if each.question not in scheme.questions]:
        raise UserError(f"{_path(strays[0])} is in a folder that names no tested question.")

    def grade(answer: AnswerVariant) -> Result:
        whole = thorough and answer.kind == "right"
        submission = _answering(assignment, answer, whole=whole)
        return backend.grade(submission, None if whole else answer.question)

    with ThreadPoolExecutor(backend.concurrency) as pool:
        results = dict(zip(answers, pool.map(grade, answers), strict=True))
    faults = [*_misfits(assignment, scheme, backend), *_unearned(untouched, backend)]
    faults += [f"{_path(a)} {why}" for a in answers if (why := _fault(a, results[a], hints))]
    return results, faults


def _answering(assignment: Assignment, answer: AnswerVariant, *, whole: bool) -> Submission:
    assert assignment.master.solution
    cells = assignment.master.solution.cells
    at = next((n for n, cell in enumerate(cells) if answer.question in cell.checks), len(cells))
    own = Cell(cells[min(at, len(cells) - 1)].number, "code", answer.source)
    return Submission(
        Notebook((*cells[:at], own, *cells[at : None if whole else at + 1])),
        assignment.solution_files,
    )


def _misfits(assignment: Assignment, scheme: PointScheme, backend: LocalBackend) -> Iterator[str]:
    """Report public checks that the solution fails, and questions and tests that do not pair."""
    master = assignment.master
    assert master.solution
    for verdict in backend.grade(
        Submission(master.solution, assignment.solution_files), purpose="check"
    ).verdicts:
        if verdict.failure:
            question, why = verdict.test.question, verdict.failure.message
            yield f"The reference fails a public check of `{question}`: {why}"
    for name in scheme.questions if master.questions else ():
        if name not in master.questions:
            yield f"The solution has no question `{name}`. {suggest(name, list(master.questions))}"
    for name, settings in master.questions.items():
        if not settings.get("manual") and name not in scheme.questions:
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
