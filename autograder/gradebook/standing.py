"""Grades: a result with its hand marks, overrides and lateness."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from autograder.course.lateness import Lateness
from autograder.gradebook.database import Key
from autograder.gradebook.decisions import TOTAL, Decision
from autograder.gradebook.work import Shelf, Work
from autograder.results import PointScheme, Result, Status
from autograder.submissions.source import SubmissionSource

OUTDATED = Result(
    Status.GRADER_ERROR,
    "The tests or the grader have changed since this was graded. Give it to `grade` again, or "
    "regrade in `serve`.",
)
QUEUED = Result(Status.GRADER_ERROR, "It is stored, and will be graded while `serve` runs.")


@dataclass(frozen=True)
class Standing:
    """One student's grade. A question that waits for a mark is in neither total nor maximum."""

    key: Key
    rubric: PointScheme
    result: Result
    origin: SubmissionSource
    lateness: Lateness
    submitted: str
    attempts: int
    first_seen: datetime
    known_until: datetime  # no later attempt has been handed in
    marks: Mapping[str, Decision] = field(default_factory=dict)  # by question, as are overrides
    overrides: Mapping[str, Decision] = field(default_factory=dict)
    doubts: tuple[Decision, ...] = ()  # void, as the answer or its maximum has changed

    @property
    def out_of(self) -> float:
        unmarked = (each.points for each in self.rubric.manual if each.question in self.waiting)
        return round(self.rubric.out_of_when_marked - sum(unmarked), 4)

    @cached_property
    def earned(self) -> float | None:
        """Before lateness."""
        if TOTAL in self.overrides:
            return self.overrides[TOTAL].points
        if (tested := self.tested()) is None:
            return None
        return self.rubric.scaled(tested) + sum(each.points for each in self.marks.values())

    @property
    def penalty(self) -> float:
        percent = 0 if TOTAL in self.overrides else self.lateness.percent
        return min(self.earned or 0, self.out_of * percent / 100) if percent else 0

    @cached_property
    def total(self) -> float | None:
        return None if self.earned is None else round(self.earned - self.penalty, 4)

    @cached_property
    def waiting(self) -> list[str]:
        manual = () if TOTAL in self.overrides else self.rubric.manual
        return [each.question for each in manual if each.question not in self.marks]

    @property
    def obstacle(self) -> str:
        """Why this grade should not go to the LMS yet."""
        if TOTAL in self.overrides:
            return ""
        if self.result is OUTDATED or self.result is QUEUED:
            return "needs a regrade" if self.result is OUTDATED else "being graded"
        if self.earned is None:
            return self.result.status
        if any(each.kind == "override" for each in self.doubts):
            return "answer changed"
        if self.lateness.unknown:
            return "time unknown"
        return "waiting for a mark" if self.waiting else ""

    @property
    def is_final(self) -> bool:
        return not self.obstacle

    @cached_property
    def status(self) -> str:
        if TOTAL in self.overrides:
            return "set by hand"
        if self.result.status is Status.REVIEW and self.obstacle == "waiting for a mark":
            return self.result.status
        return self.obstacle or self.result.status

    def is_changed_by(self, mark: Decision) -> bool:
        old = self.marks.get(mark.question)
        return not old or (old.points, old.comment) != (mark.points, mark.comment)

    def tested(self, question: str | None = None) -> float | None:
        """The tests' points for one question or for all, with any that staff put in their place."""
        if (score := self.result.score(question)) is None:
            return None
        for name, override in self.overrides.items():
            if name != TOTAL and question in (None, name):
                score = round(score + override.points - (self.result.score(name) or 0), 4)
        return score

    def score(self, question: str) -> float | None:
        """From its tests, its mark or both."""
        mark = self.marks.get(question)
        if question in self.rubric.questions:
            tested = self.tested(question)
            return tested + mark.points if mark and tested is not None else tested
        return mark.points if mark else None


@dataclass(frozen=True)
class ClassResults:
    shelf: Shelf
    rubric: PointScheme
    standings: dict[str, Standing]  # by student, in order
    reused: int = 0
    remarks: tuple[str, ...] = ()  # on how the settings met this class
    unused_extensions: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        return self.shelf.assignment.title

    @cached_property
    def results(self) -> dict[str, Result]:
        return {student: each.result for student, each in self.standings.items()}

    @property
    def totals(self) -> list[float]:
        """Of those who have a score."""
        return [each.total for each in self.standings.values() if each.total is not None]

    @cached_property
    def out_of(self) -> float:
        return max((each.out_of for each in self.standings.values()), default=self.rubric.out_of)

    def work(self, student: str) -> Work:
        return self.shelf.work(self.standings[student].key, self.rubric.all_questions)
