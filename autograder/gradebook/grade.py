"""One student's grade: a result, with its hand marks, overrides and lateness."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum
from functools import cached_property
from typing import Annotated

from pydantic import Field

from autograder.course.lateness import Lateness
from autograder.gradebook.adjustments import Comment, Mark, Override, Score, Total
from autograder.gradebook.attempts import Attempt
from autograder.results import PointScheme, Result, Status


class GradeState(StrEnum):
    """The `status` column of grades.csv."""

    GRADED = Status.GRADED.value
    REVIEW = Status.REVIEW.value
    EMPTY = Status.EMPTY.value
    UNREADABLE = Status.UNREADABLE.value
    WRONG_ASSIGNMENT = Status.WRONG_ASSIGNMENT.value
    SEVERAL_NOTEBOOKS = Status.SEVERAL_NOTEBOOKS.value
    REFUSED = Status.REFUSED.value
    GRADER_ERROR = Status.GRADER_ERROR.value
    BEING_GRADED = "being graded"
    NEEDS_REGRADE = "needs a regrade"
    WAITING_FOR_MARK = "waiting for a mark"
    TIME_UNKNOWN = "time unknown"
    ANSWER_CHANGED = "answer changed"
    SET_BY_HAND = "set by hand"
    CHANGE_PENDING = "change to accept"
    DID_NOT_SUBMIT = "did not submit"


class Staleness(StrEnum):
    ANSWER_CHANGED = "answer"
    MAXIMUM_CHANGED = "maximum"
    QUESTION_GONE = "question"


class AttemptWarning(StrEnum):
    """Why the attempt that counts may not be the one that should."""

    ORDER_UNKNOWN = "order unknown"  # it came another way than the one before, and one has no time
    LOST_EVERYTHING = "lost everything"  # it earns nothing, and an earlier one earned something
    AFTER_PUBLICATION = "after publication"  # so its author may have read the earlier report


@dataclass(frozen=True)
class StaleAdjustment:
    """A score from staff that no longer counts, and that they should look at again."""

    adjustment: Annotated[Score, Field(discriminator="kind")]
    why: Staleness


@dataclass(frozen=True, kw_only=True)
class GradeRecord:
    """What is stored of a grade, as JSON, so a new field needs a default."""

    student: str  # as grades.csv names them
    people: tuple[int, ...]  # several if the work is a team's
    senders: tuple[int, ...]
    attempt: Attempt  # the one that counts
    attempts: int
    result_id: int | None
    version_id: int | None
    is_queued: bool = False  # whether a result that it depends on is on its way
    lateness: Lateness
    submitted: str  # when, on the course's clock
    known_until: datetime  # no attempt was handed in between the newest one's time and this
    marks: Mapping[str, Mark] = field(default_factory=dict)  # by question, as are overrides
    overrides: Mapping[str, Override] = field(default_factory=dict)
    set_total: Total | None = None
    stale: tuple[StaleAdjustment, ...] = ()
    warnings: tuple[AttemptWarning, ...] = ()
    is_reviewed: bool = False  # whether staff have looked at what was flagged
    is_excused: bool = False
    comments: Mapping[str, Comment] = field(default_factory=dict)  # by question


@dataclass(frozen=True, kw_only=True)
class Grade(GradeRecord):
    """A question that waits for a mark is in neither the total nor the maximum."""

    revision: int = 0  # its row in the history
    scheme: PointScheme
    result: Result | None  # until it has first been graded
    is_pending: bool = False  # whether it is published, with a change that waits for staff

    @property
    def out_of(self) -> float:
        required = (each for each in self.scheme.manual if not each.is_extra)
        unmarked = (each.points for each in required if each.question in self.waiting)
        return round(self.scheme.out_of_when_marked - sum(unmarked), 4)

    @cached_property
    def earned(self) -> float | None:
        """The points before lateness."""
        if self.set_total:
            return self.set_total.points
        if (tested := self.tested()) is None:
            return None
        return self.scheme.scaled(tested) + sum(each.points for each in self.marks.values())

    @property
    def penalty(self) -> float:
        percent = 0 if self.set_total else self.lateness.percent
        return min(self.earned or 0, self.out_of * percent / 100) if percent else 0

    @cached_property
    def total(self) -> float | None:
        return None if self.earned is None else round(self.earned - self.penalty, 4)

    @property
    def days_charged(self) -> int:
        """The days late that cost points or slip days."""
        is_charged = (self.lateness.percent or self.lateness.slip_days) and not self.set_total
        return self.lateness.days if is_charged and not self.is_excused else 0

    @property
    def overruled(self) -> "Grade":
        """This grade without the total that staff set."""
        return replace(self, set_total=None)

    @cached_property
    def waiting(self) -> list[str]:
        """The questions that need a mark. One that is worth nothing needs none."""
        manual = () if self.set_total else self.scheme.manual
        settled = {*self.marks, *self.unanswered}
        return [each.question for each in manual if each.points and each.question not in settled]

    @property
    def unanswered(self) -> tuple[str, ...]:
        return self.result.unanswered if self.result and self.from_tests() is not None else ()

    @property
    def export_blocker(self) -> GradeState | None:
        """Why this grade should not go to the LMS yet."""
        if self.is_pending:
            return GradeState.CHANGE_PENDING
        if self.set_total:
            return None
        if not self.result:
            return GradeState.BEING_GRADED
        if self.is_queued:
            return GradeState.NEEDS_REGRADE
        if self.earned is None:
            return GradeState(self.result.status)
        if any(not isinstance(each.adjustment, Mark) for each in self.stale):
            return GradeState.ANSWER_CHANGED
        if self.lateness.unknown:
            return GradeState.TIME_UNKNOWN
        return GradeState.WAITING_FOR_MARK if self.waiting else None

    @cached_property
    def state(self) -> GradeState:
        blocker = self.export_blocker
        needs_review = self.result is not None and self.result.status is Status.REVIEW
        needs_review &= not self.set_total and not self.is_reviewed
        if needs_review and blocker in (None, GradeState.WAITING_FOR_MARK):
            return GradeState.REVIEW
        return blocker or (GradeState.SET_BY_HAND if self.set_total else GradeState.GRADED)

    @cached_property
    def scores(self) -> dict[str, float | None]:
        return {question: self.score(question) for question in self.scheme.all_questions}

    def has_same_points(self, other: "Grade") -> bool:
        return (self.total, self.out_of, self.scores) == (other.total, other.out_of, other.scores)

    def from_tests(self, question: str | None = None) -> float | None:
        """Return what the tests gave, for one question or for all."""
        return self.result.score(question) if self.result else None

    def tested(self, question: str | None = None) -> float | None:
        """Return what the tests gave, with any overrides in its place."""
        if (score := self.from_tests(question)) is None:
            return None
        for name, override in self.overrides.items():
            if question in (None, name):
                score = round(score + override.points - (self.from_tests(name) or 0), 4)
        return score

    def score(self, question: str) -> float | None:
        """Return a question's points, from its tests, its mark or both."""
        mark = self.marks.get(question)
        if question in self.scheme.questions:
            tested = self.tested(question)
            return tested + mark.points if mark and tested is not None else tested
        return mark.points if mark else 0 if question in self.unanswered else None
