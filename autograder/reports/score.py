"""What one student's score report says, for the page and for the terminal alike."""

from collections.abc import Iterator
from dataclasses import dataclass

from autograder.gradebook.class_grades import ClassGrades
from autograder.gradebook.grade import Grade, GradeState
from autograder.gradebook.reader import ParsedAttempt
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
    reasons: tuple[tuple[float, str], ...]  # the rubric's items, with their points
    extra: float  # how much of `maximum` is extra credit

    @property
    def has_lost_points(self) -> bool:
        return not self.is_waiting and (self.score or 0) < round(self.maximum - self.extra, 4)

    @property
    def blamed(self) -> set[tuple[int, int]]:
        """The cell and line of each place in a traceback."""
        problems = [v.failure.problem for v in self.verdicts if v.failure and v.failure.problem]
        return {(frame.cell, frame.line) for problem in problems for frame in problem.frames}


@dataclass(frozen=True)
class ScoreReport:
    title: str
    grade: Grade
    notices: list[str]
    comment: str
    sections: list[Section]
    work: ParsedAttempt
    saved: Saved


def score_report(graded: ClassGrades, grade: Grade) -> ScoreReport:
    work = graded.parsed(grade)
    questions = grade.scheme.all_questions if grade.from_tests() is not None else []
    sections = [_section(grade, question, work.answers[question]) for question in questions]
    return ScoreReport(
        graded.title,
        grade,
        list(_notices(grade)),
        grade.set_total.comment if grade.set_total else "",
        sorted(sections, key=lambda section: not section.has_lost_points),
        work,
        Saved(work.submission.saved),
    )


def _section(grade: Grade, question: str, cells: list[Cell]) -> Section:
    scheme, result = grade.scheme, grade.result
    assert result
    verdicts = [each for each in result.verdicts if each.test.question == question]
    manual = [each.points for each in scheme.manual if each.question == question]
    decisions = (
        grade.comments.get(question),
        grade.marks.get(question),
        grade.overrides.get(question),
    )
    remarks = []
    if question in grade.overrides:
        remarks.append(f"Staff set this score. The tests gave {points(result.score(question))}.")
    if question in grade.unanswered and question not in grade.marks:
        remarks.append("There is no answer.")
    if any(each.test.all_or_nothing for each in verdicts):
        remarks.append("This question earns its points only if every test passes.")
    specs = (*scheme.tests, *scheme.manual)
    if extra := sum(each.points for each in specs if each.question == question and each.is_extra):
        remarks.append(f"Extra credit makes up {points(extra)} of these points.")
    return Section(
        question,
        grade.score(question),
        scheme.maximum(question) + sum(manual),
        verdicts,
        cells[:_MAX_CELLS],
        bool(manual),
        question in grade.waiting,
        remarks,
        [each.comment for each in decisions if each and each.comment],
        grade.marks[question].reasons if question in grade.marks else (),
        extra,
    )


def _notices(grade: Grade) -> Iterator[str]:
    result = grade.result
    if grade.set_total:
        yield f"Staff set this total by hand.{_overruled(grade.overruled)}"
    elif not result:
        yield "This submission is stored, and waits to be graded."
    elif result.status is Status.GRADER_ERROR:  # whose reason may name a hidden test
        yield "The grader failed on this submission. That is not your fault, and it is not a zero."
    elif result.score() is None:
        yield f"{result.reason} This is not a zero: ask your instructor what to do."
    elif result.status is Status.REVIEW and not grade.is_reviewed:
        yield (
            "Some of your code crashed, hit a limit or could not be tested for certain. "
            "Your instructor has been asked to look at it."
        )
    if grade.state is GradeState.ANSWER_CHANGED:
        yield "Staff had changed a score here, and have yet to look at it again."
    if grade.is_pending:
        yield "A change to this grade waits for staff."
    if grade.lateness.slip_days and not grade.set_total:
        yield f"This used {counted(grade.lateness.slip_days, 'slip day')}."
    if grade.penalty:
        yield (
            f"This came {counted(grade.lateness.days, 'day')} late. It earned "
            f"{points(grade.earned)}, and lateness took off {points(grade.penalty)}."
        )


def _overruled(grade: Grade) -> str:
    if grade.total is None:
        return ""
    parts = [f"{points(grade.total)} from the questions below"]
    parts += [f"after {points(grade.penalty)} off for lateness"] * bool(grade.penalty)
    parts += [f"with {', '.join(grade.waiting)} not marked"] * bool(grade.waiting)
    return f" It takes the place of {', '.join(parts)}."
