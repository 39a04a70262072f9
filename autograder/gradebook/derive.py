"""From what is stored to grades: which attempt counts, and which decisions still hold for it."""

import contextlib
import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import groupby, takewhile

from autograder.course.assignment import Assignment
from autograder.course.lateness import Deadline
from autograder.errors import UserError
from autograder.gradebook.decisions import TOTAL, Decision
from autograder.gradebook.standing import OUTDATED, QUEUED, ClassResults, Standing
from autograder.gradebook.store import FILENAME, Attempt, Gradebook, Key
from autograder.gradebook.work import Shelf
from autograder.results import PointScheme, Result, Status
from autograder.submissions.selection import Files


@contextlib.contextmanager
def open_gradebook(assignment: Assignment) -> Iterator[Gradebook]:
    with contextlib.closing(Gradebook(assignment.root / FILENAME)) as gradebook:
        yield gradebook


def results_that_count(assignment: Assignment, *, penalise: bool = True) -> ClassResults:
    """Of everyone who has ever been graded on this assignment."""

    def files(key: Key) -> Files:
        with open_gradebook(assignment) as gradebook:
            return gradebook.files(key)

    with open_gradebook(assignment) as gradebook:
        return derive(gradebook, Shelf(assignment, files), penalise=penalise)


def deadline_of(gradebook: Gradebook, assignment: Assignment, *, penalise: bool = True) -> Deadline:
    """An extension granted in `serve` comes before one in grading.yml."""
    deadline = Deadline.of(assignment.settings, assignment.name, penalise=penalise)
    granted = gradebook.decisions.extensions(assignment.name)
    return replace(deadline, extensions=deadline.extensions | granted)


def derive(
    gradebook: Gradebook,
    shelf: Shelf,
    only: Callable[[str], bool] = lambda student: True,
    *,
    penalise: bool = True,
) -> ClassResults:
    assignment, name = shelf.assignment, shelf.assignment.name
    if not (run := gradebook.last_run(name)):
        raise UserError(f"Nobody has been graded on `{name}` yet. Run `autograder grade` first.")
    rubric, edition = run
    deadline = deadline_of(gradebook, assignment, penalise=penalise)
    rule = assignment.options.attempt
    decided = defaultdict(list)
    for decision in gradebook.decisions.of(name):
        decided[decision.student].append(decision)

    def result(attempt: Attempt) -> Result:
        if attempt.edition == edition and attempt.result:
            return gradebook.numbered_result(attempt.result)
        return OUTDATED if attempt.edition else QUEUED

    rules, standings, names = _Rules(rubric, deadline, rule, result), {}, set()
    for student, group in groupby(gradebook.attempts(name), lambda each: each.key[1]):
        attempts = list(group)
        names |= {student, *(each for attempt in attempts for each in attempt.origin.ids)}
        if only(student):
            standings[student] = _decided(rules.choose(attempts), decided[student], shelf)
    unused = tuple(name for name in deadline.extensions if name not in names)
    remarks = tuple(_remarks(standings, deadline, rule, unused))
    return ClassResults(shelf, rubric, standings, remarks=remarks, unused_extensions=unused)


@dataclass(frozen=True)
class _Rules:
    rubric: PointScheme
    deadline: Deadline
    attempt: str
    result: Callable[[Attempt], Result]

    def choose(self, attempts: list[Attempt]) -> Standing:
        """Before any decision, or marking an attempt would be what made it the best."""
        attempts = self._newest_first(attempts) if attempts[1:] else attempts
        known_until = self.deadline.local(attempts[0].origin.time or attempts[0].seen)
        rivals = attempts if self.attempt == "best" else attempts[:1]
        standings = [self._standing(each, len(attempts), known_until) for each in rivals]
        return max(standings, key=_merit) if standings[1:] else standings[0]

    def _standing(self, attempt: Attempt, count: int, known_until: datetime) -> Standing:
        origin, time = attempt.origin, attempt.origin.time
        suspect = bool(origin.lms) and origin.late is not False
        lateness = self.deadline.lateness([attempt.key[1], *origin.ids], time, suspect=suspect)
        submitted = self.deadline.shown(time) if time else ""
        facts = self.result(attempt), origin, lateness, submitted
        return Standing(attempt.key, self.rubric, *facts, count, attempt.first_seen, known_until)

    def _newest_first(self, attempts: list[Attempt]) -> list[Attempt]:
        """By the LMS's word where there is one. Otherwise, what `grade` was given last."""
        timed = max((a.seen for a in attempts if a.origin.time), default=None)
        numbered = [a.seen for a in attempts if a.origin.serial and not a.origin.time]
        last_numbered = max(numbered, default=None)

        def recency(attempt: Attempt) -> tuple[datetime | None, float, datetime]:
            origin = attempt.origin
            if origin.time:
                # Moodle's times come from its worksheet, which can be newer than the zip beside it.
                return timed, self.deadline.local(origin.time).timestamp(), attempt.first_seen
            if origin.serial:
                return last_numbered, origin.serial, attempt.seen
            return attempt.seen, math.inf, attempt.seen

        return sorted(attempts, key=recency, reverse=True)


def _merit(standing: Standing) -> tuple[bool, float]:
    could_be_anything = standing.result.status is Status.GRADER_ERROR
    return could_be_anything, -1 if standing.total is None else standing.total


def _decided(standing: Standing, decisions: list[Decision], shelf: Shelf) -> Standing:
    """A decision follows its answer into a later attempt, and is in doubt if that has changed."""
    if not decisions:
        return standing
    key, rubric = standing.key, standing.rubric
    maxima = {("mark", each.question): each.points for each in rubric.manual}
    maxima |= {("override", question): rubric.maximum(question) for question in rubric.questions}
    maxima["override", TOTAL] = rubric.out_of_when_marked

    def holds(decision: Decision) -> bool:
        if decision.points > maxima[decision.kind, decision.question]:
            return False
        if decision.digest == key[2]:
            return True
        question, other = decision.question, (*key[:2], decision.digest)
        # The same code can score anew when what it builds on has been put right.
        is_rescored = decision.kind == "override" and decision.tested != standing.result.score(
            question
        )
        if question == TOTAL or is_rescored:
            return False
        return shelf.gist(other, question) == shelf.gist(key, question)

    topics = defaultdict(list)
    for each in reversed(decisions):
        if (each.kind, each.question) in maxima:
            topics[each.kind, each.question].append(each)
    held: dict[str, dict[str, Decision]] = {"mark": {}, "override": {}}
    doubts = []
    for (kind, question), newest_first in topics.items():
        live = list(takewhile(lambda each: not each.withdrawn, newest_first))
        if found := next(filter(holds, live), None):
            held[kind][question] = found
        else:
            doubts += live[:1]
    return replace(standing, marks=held["mark"], overrides=held["override"], doubts=tuple(doubts))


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
