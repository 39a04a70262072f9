"""From stored attempts to grades: which attempt counts, with its hand marks and lateness."""

import contextlib
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import groupby

from autograder.course.lateness import Deadline, Lateness
from autograder.course.layout import Assignment
from autograder.errors import UserError
from autograder.gradebook.store import FILENAME, Attempt, Gradebook, Key, Mark
from autograder.results import Result, Rubric, Status
from autograder.submissions.origin import Origin

_OUTDATED = Result(
    Status.GRADER_ERROR,
    "The tests or the grader have changed since this was graded. Give it to `grade` again.",
)


@dataclass(frozen=True)
class Standing:
    """One student's grade. A question that waits for a mark is in neither total nor maximum."""

    key: Key
    rubric: Rubric
    result: Result
    origin: Origin
    marks: Mapping[str, Mark]
    lateness: Lateness
    submitted: str
    attempts: int
    first_seen: datetime
    known_until: datetime  # no later attempt has been graded

    @property
    def out_of(self) -> float:
        marked = (each.points for each in self.rubric.manual if each.question in self.marks)
        return self.rubric.out_of + sum(marked)

    @cached_property
    def earned(self) -> float | None:
        """Before lateness."""
        tested = self.rubric.total(self.result)
        return None if tested is None else tested + sum(m.points for m in self.marks.values())

    @property
    def penalty(self) -> float:
        percent = self.lateness.percent
        return min(self.earned or 0, self.out_of * percent / 100) if percent else 0

    @property
    def total(self) -> float | None:
        return None if self.earned is None else round(self.earned - self.penalty, 4)

    @property
    def waiting(self) -> list[str]:
        return [each.question for each in self.rubric.manual if each.question not in self.marks]

    @property
    def is_final(self) -> bool:
        return self.earned is not None and not self.waiting and not self.lateness.unknown

    @property
    def status(self) -> str:
        if self.result is _OUTDATED:
            return "needs a regrade"
        if self.earned is not None and self.lateness.unknown:
            return "time unknown"
        return self.rubric.status(self.result) if self.waiting else self.result.status

    def score(self, question: str) -> float | None:
        """From its tests, its mark or both."""
        mark = self.marks.get(question)
        if any(test.question == question for test in self.rubric.tests):
            tested = self.result.score(question)
            return tested + mark.points if mark and tested is not None else tested
        return mark.points if mark else None


@dataclass(frozen=True)
class ClassResults:
    title: str
    rubric: Rubric
    standings: dict[str, Standing]  # by student, in order
    reused: int = 0
    remarks: tuple[str, ...] = ()  # on how the settings met this class
    unused_extensions: tuple[str, ...] = ()

    @cached_property
    def results(self) -> dict[str, Result]:
        return {student: each.result for student, each in self.standings.items()}

    @property
    def totals(self) -> list[float]:
        """Of those who have a score."""
        return [each.total for each in self.standings.values() if each.total is not None]

    @property
    def out_of(self) -> float:
        return max((each.out_of for each in self.standings.values()), default=self.rubric.out_of)


@contextlib.contextmanager
def open_gradebook(assignment: Assignment) -> Iterator[Gradebook]:
    with contextlib.closing(Gradebook(assignment.root / FILENAME)) as gradebook:
        yield gradebook


def results_that_count(assignment: Assignment, *, penalise: bool = True) -> ClassResults:
    """Of everyone who has ever been graded on this assignment."""
    with open_gradebook(assignment) as gradebook:
        return derive(gradebook, assignment, penalise=penalise)


def derive(
    gradebook: Gradebook,
    assignment: Assignment,
    only: Callable[[str], bool] = lambda student: True,
    *,
    penalise: bool = True,
) -> ClassResults:
    name = assignment.name
    if not (run := gradebook.last_run(name)):
        raise UserError(f"Nobody has been graded on `{name}` yet. Run `autograder grade` first.")
    rubric, edition = run
    deadline = Deadline.of(assignment.settings, name, penalise=penalise)
    rule = assignment.settings.assignments[name].attempt
    everyone = {
        student: _standing(list(own), rubric, deadline, rule)
        for student, own in groupby(gradebook.attempts(name, edition), lambda each: each.key[1])
    }
    standings = {s: each for s, each in everyone.items() if only(s)}
    names = {name for student, each in everyone.items() for name in (student, *each.origin.ids)}
    unused = tuple(name for name in deadline.extensions if name not in names)
    remarks = tuple(_remarks(standings, deadline, rule, unused))
    return ClassResults(assignment.title, rubric, standings, 0, remarks, unused)


def _standing(attempts: list[Attempt], rubric: Rubric, deadline: Deadline, rule: str) -> Standing:
    def lateness(attempt: Attempt) -> Lateness:
        origin = attempt.origin
        suspect = bool(origin.lms) and origin.late is not False
        return deadline.lateness([attempt.key[1], *origin.ids], origin.time, suspect=suspect)

    def standing(attempt: Attempt, marks: Mapping[str, Mark]) -> Standing:
        time = attempt.origin.time
        submitted = f"{deadline.local(time):%Y-%m-%d %H:%M}" if time else ""
        facts = attempt.result or _OUTDATED, attempt.origin, marks, lateness(attempt), submitted
        return Standing(attempt.key, rubric, *facts, len(attempts), attempt.first_seen, known_until)

    def merit(attempt: Attempt) -> tuple[bool, float]:
        """Without marks, or marking an attempt would be what made it the best."""
        each = standing(attempt, {})
        could_be_anything = each.result.status is Status.GRADER_ERROR
        return could_be_anything, -1 if each.total is None else each.total

    def recency(attempt: Attempt) -> tuple[datetime, float, datetime]:
        """By the LMS's word where there is one. Otherwise, what `grade` was given last."""
        origin = attempt.origin
        if origin.time:
            # Moodle's times come from its worksheet, which can be newer than the zip beside it.
            place = deadline.local(origin.time).timestamp()
            return max(a.seen for a in attempts if a.origin.time), place, attempt.first_seen
        if origin.serial:
            seen = max(a.seen for a in attempts if a.origin.serial and not a.origin.time)
            return seen, origin.serial, attempt.seen
        return attempt.seen, math.inf, attempt.seen

    attempts = sorted(attempts, key=recency, reverse=True)
    known_until = deadline.local(attempts[0].origin.time or attempts[0].seen)
    chosen = max(attempts, key=merit) if rule == "best" else attempts[0]
    asked = {each.question for each in rubric.manual}
    return standing(chosen, {q: mark for q, mark in chosen.marks.items() if q in asked})


def _remarks(
    standings: dict[str, Standing], deadline: Deadline, rule: str, unused: tuple[str, ...]
) -> Iterator[str]:
    if unused:
        yield (
            f"These extensions match no submission: {', '.join(unused)}. "
            "Name each student as grades.csv does."
        )
    everyone = standings.values()
    if several := sum(each.attempts > 1 for each in everyone):
        yield f"{several} made several attempts, and the {rule} counts."
    if late := sum(bool(each.lateness.percent) for each in everyone):
        yield f"{late} lost points for lateness."
    if deadline.has_penalty and (loose := sum(not each.origin.lms for each in everyone)):
        yield f"{loose} came from no LMS, and so have no time and no late penalty."
