"""What grading found, as immutable data. Scores are derived from it; rendering is elsewhere.

The gradebook stores these classes as JSON: a new field needs a default, and any other change
needs a migration.
"""

import math
import re
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Literal

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str, limit: int = 2000) -> str:
    """Untrusted text, short enough to read and safe to store or send to a terminal."""
    shortened = text if len(text) <= limit else text[:limit] + " …"
    return _UNPRINTABLE.sub("\ufffd", shortened)


def abridged(text: str, limit: int = 2000) -> str:
    """Like `printable`, but it leaves out the middle: an error's cause is often at its end."""
    half = limit // 2
    return printable(text if len(text) <= limit else f"{text[:half]} … {text[-half:]}", limit + 3)


class Status(StrEnum):
    GRADED = "graded"
    REVIEW = "review"  # scored, but it hit a limit, crashed, or failed where it had run before
    EMPTY = "empty"
    UNREADABLE = "unreadable"
    WRONG_ASSIGNMENT = "wrong assignment"
    SEVERAL_NOTEBOOKS = "several notebooks"
    REFUSED = "refused"
    GRADER_ERROR = "grader error"


@dataclass(frozen=True)
class Frame:
    """One line of the student's own code, in a traceback."""

    cell: int
    line: int
    code: str
    function: str = ""
    label: str = ""  # of the cell, where its number is not the one that its author sees

    @property
    def cell_name(self) -> str:
        return self.label or str(self.cell)


@dataclass(frozen=True)
class Problem:
    """Student code that did not finish: an exception, or (`fatal`) a crash or a limit."""

    message: str
    frames: tuple[Frame, ...] = ()
    fatal: bool = False
    contradicts_saved: bool = False  # points were lost, and the saved notebook shows no such error


NoteKind = Literal["data", "network", "package", "passed over"]


@dataclass(frozen=True)
class Note:
    """Something that the notebook asked for and the grading machine lacks or stood in for."""

    kind: NoteKind
    subject: str


@dataclass(frozen=True)
class Failure:
    """Why a test failed, in the student's terms. Never holds a test's or the reference's source."""

    message: str
    call: str = ""
    inputs: tuple[tuple[str, str], ...] = ()
    got: str = ""
    expected: str = ""
    printed: str = ""
    problem: Problem | None = None
    hint: str = ""
    compared: str = ""  # what the test made of `got`, if not that itself
    mistake: str = ""  # the name of the listed one that `hint` comes from
    credit: float = 0  # the share of the test's points that it earns all the same


@dataclass(frozen=True)
class TestSpec:
    id: str
    question: str
    title: str
    points: float
    all_or_nothing: bool = False  # it earns only if the question's other such tests pass too
    hidden: bool = True
    is_extra: bool = False  # its points can be earned, and are not in what the work is out of


@dataclass(frozen=True)
class TestResult:
    test: TestSpec
    failure: Failure | None
    remark: str = ""  # how the test was run, or the author's word on a pass

    @property
    def share(self) -> float:
        """How much of its points it earns, from 0 to 1."""
        return self.failure.credit if self.failure else 1


@dataclass(frozen=True)
class PointScheme:
    tests: tuple[TestSpec, ...]
    manual: tuple[TestSpec, ...] = ()  # questions that wait for a person's mark; in no sum below
    scale: float | None = None  # otter's `points_possible`
    threshold: float | None = None  # otter's `score_threshold`
    files_read: tuple[str, ...] = ()  # by the tests while they were proved, from the course's root
    inside: tuple[tuple[str, str], ...] = ()  # tests that run in the student's process: id and why
    unproved: tuple[str, ...] = ()  # tests that the solution fails by having no answer to them
    autotests: tuple[tuple[str, str], ...] = ()  # by question, expanded cells as students get them
    python: str = ""  # that they were proved in, if one was chosen

    @cached_property
    def questions(self) -> list[str]:
        """Those that have tests."""
        return list(dict.fromkeys(test.question for test in self.tests))

    @property
    def all_questions(self) -> list[str]:
        return list(dict.fromkeys([*self.questions, *(each.question for each in self.manual)]))

    @property
    def out_of(self) -> float:
        return self.maximum() if self.scale is None else self.scale

    @property
    def out_of_when_marked(self) -> float:
        return self.out_of + sum(each.points for each in self.manual if not each.is_extra)

    @property
    def extra_credit(self) -> float:
        """How far a total can pass what it is out of."""
        tested = self.scaled(sum(each.points for each in self.tests)) - self.out_of
        return _total([max(tested, 0), *(each.points for each in self.manual if each.is_extra)])

    @property
    def notice(self) -> str:
        """For staff: the tests that are unproved or that a determined student could fool."""
        lines = [f"  {test}, because it {why}" for test, why in self.inside]
        head = "These tests run inside the student's process, where a trick could pass them:"
        lines = [head, *lines] if lines else []
        if self.unproved:
            lines.append("The solution has no answer to these tests, so nothing shows them right:")
            lines += [f"  {test}" for test in self.unproved]
        return "\n".join(lines)

    def maximum(self, question: str | None = None) -> float:
        """What a question can earn, with extra credit, or what all are out of, without it."""
        return self._maxima.get(question, 0)

    def scaled(self, score: float) -> float:
        """From the tests' points to the scale of `out_of`."""
        if not self.maximum():
            return _total([score])  # it is all extra credit
        share = score / self.maximum()
        if self.threshold is not None:
            share = round(share, 9) >= self.threshold
        return _total([share * self.out_of])

    @cached_property
    def _maxima(self) -> dict[str | None, float]:
        required = _total([test.points for test in self.tests if not test.is_extra])
        return _totals([(test.question, test.points) for test in self.tests]) | {None: required}


@dataclass(frozen=True)
class Figure:
    cell: int
    png: str  # in base 64


@dataclass(frozen=True)
class Result:
    status: Status
    reason: str = ""  # why there is no score
    verdicts: tuple[TestResult, ...] = ()
    problems: tuple[Problem, ...] = ()  # met while running the notebook's cells
    notes: tuple[Note, ...] = ()
    figures: tuple[Figure, ...] = ()  # drawn only when a person asks to see them
    other_versions: str = ""  # libraries that the assignment pins otherwise, if points were lost
    unanswered: tuple[str, ...] = ()  # hand-marked questions that score 0 unless they are marked

    def score(self, question: str | None = None) -> float | None:
        """The points for one question or for all. None is "no score", which is not zero."""
        if self.status not in (Status.GRADED, Status.REVIEW):
            return None
        return self._scores.get(question, 0)

    @cached_property
    def _scores(self) -> dict[str | None, float]:
        return _totals([(each.test.question, self.earned(each)) for each in self.verdicts])

    def earned(self, verdict: TestResult) -> float:
        test = verdict.test
        spoilt = test.all_or_nothing and any(
            other.failure and other.test.all_or_nothing and other.test.question == test.question
            for other in self.verdicts
        )
        return 0 if spoilt else test.points * verdict.share

    @property
    def fatal_problems(self) -> list[Problem]:
        in_tests = [v.failure.problem for v in self.verdicts if v.failure and v.failure.problem]
        return [problem for problem in (*self.problems, *in_tests) if problem.fatal]

    @property
    def problems_to_review(self) -> list[Problem]:
        return self.fatal_problems + [each for each in self.problems if each.contradicts_saved]


def _totals(points: list[tuple[str, float]]) -> dict[str | None, float]:
    """For each question, and under None for all."""
    groups: dict[str | None, list[float]] = {None: [each for _, each in points]}
    for question, each in points:
        groups.setdefault(question, []).append(each)
    return {question: _total(own) for question, own in groups.items()}


def _total(points: list[float]) -> float:
    return round(math.fsum(points), 4)  # so that three thirds of a point make one
