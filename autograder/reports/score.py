"""What one student's score report says, for the page and for the terminal alike."""

from collections.abc import Iterator
from dataclasses import dataclass

from autograder.gradebook.decisions import TOTAL
from autograder.gradebook.standing import OUTDATED, QUEUED, ClassResults, Standing
from autograder.gradebook.work import Work
from autograder.notebook import Cell
from autograder.reports.saved import Saved
from autograder.reports.words import counted, points
from autograder.results import Status, TestResult

_MAX_CELLS = 50  # shown of one answer


@dataclass(frozen=True)
class Section:
    question: str
    score: float | None
    maximum: float
    verdicts: list[TestResult]
    cells: list[Cell]
    is_manual: bool
    is_waiting: bool
    remarks: list[str]
    comments: list[str]

    @property
    def blamed(self) -> set[tuple[int, int]]:
        """The cell and line of each place in a traceback."""
        problems = [v.failure.problem for v in self.verdicts if v.failure and v.failure.problem]
        return {(frame.cell, frame.line) for problem in problems for frame in problem.frames}


@dataclass(frozen=True)
class ScoreReport:
    title: str
    student: str
    standing: Standing
    notices: list[str]
    comment: str
    sections: list[Section]
    work: Work
    saved: Saved


def score_report(graded: ClassResults, student: str) -> ScoreReport:
    standing, work = graded.standings[student], graded.work(student)
    questions = standing.rubric.all_questions if standing.result.score() is not None else []
    return ScoreReport(
        graded.title,
        student,
        standing,
        list(_notices(standing)),
        standing.overrides[TOTAL].comment if TOTAL in standing.overrides else "",
        [_section(standing, question, work.answers[question]) for question in questions],
        work,
        Saved(work.submission.saved),
    )


def _section(standing: Standing, question: str, cells: list[Cell]) -> Section:
    rubric, result = standing.rubric, standing.result
    verdicts = [each for each in result.verdicts if each.test.question == question]
    manual = [each.points for each in rubric.manual if each.question == question]
    decisions = standing.marks.get(question), standing.overrides.get(question)
    remarks = []
    if question in standing.overrides:
        remarks.append(f"Staff set this score. The tests gave {points(result.score(question))}.")
    if any(each.test.all_or_nothing for each in verdicts):
        remarks.append("This question earns its points only if every test passes.")
    return Section(
        question,
        standing.score(question),
        rubric.maximum(question) + sum(manual),
        verdicts,
        cells[:_MAX_CELLS],
        bool(manual),
        question in standing.waiting,
        remarks,
        [each.comment for each in decisions if each and each.comment],
    )


def _notices(standing: Standing) -> Iterator[str]:
    result = standing.result
    if TOTAL in standing.overrides:
        yield "Staff set this total by hand."
    elif result is QUEUED or result is OUTDATED:
        yield "This submission is stored, and waits to be graded."
    elif result.status is Status.GRADER_ERROR:  # whose reason may name a hidden test
        yield "The grader failed on this submission. That is not your fault, and it is not a zero."
    elif result.score() is None:
        yield f"{result.reason} This is not a zero: ask your instructor what to do."
    elif result.status is Status.REVIEW:
        yield (
            "Some of your code crashed, hit a limit or could not be tested for certain. "
            "Your instructor has been asked to look at it."
        )
    if standing.status == "answer changed":
        yield "Staff changed a score of an earlier attempt, and have yet to look at this one."
    if standing.penalty:
        yield (
            f"This came {counted(standing.lateness.days, 'day')} late. It earned "
            f"{points(standing.earned)}, and lateness took off {points(standing.penalty)}."
        )
