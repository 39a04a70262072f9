"""The course total: a weighted mean of each student's assignments, less their lowest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from autograder.course.config import Settings
from autograder.gradebook.book import AssignmentBook
from autograder.gradebook.class_grades import ClassGrades
from autograder.gradebook.grade import Grade, GradeState
from autograder.gradebook.student_work import StudentWork
from autograder.roster.people import Person

EXCUSED, NOT_DUE, UNMATCHED = "excused", "not due", "may have sent unmatched work"
# These count as nothing until staff look, or a broken file would do better than none.
_UNUSABLE = (
    GradeState.EMPTY,
    GradeState.UNREADABLE,
    GradeState.WRONG_ASSIGNMENT,
    GradeState.SEVERAL_NOTEBOOKS,
    GradeState.REFUSED,
)


@dataclass(frozen=True)
class Entry:
    """One student's part in one assignment."""

    points: float | None
    out_of: float
    remark: str = ""
    counts: bool = True
    is_final: bool = True
    slip_days: int = 0

    @property
    def share(self) -> float:
        return (self.points or 0) / self.out_of


@dataclass(frozen=True)
class CourseTotal:
    person: Person
    entries: Mapping[str, Entry]  # by assignment
    dropped: frozenset[str]
    percent: float | None  # of what counts so far

    @property
    def unfinished(self) -> list[str]:
        return [name for name, entry in self.entries.items() if not entry.is_final]

    @property
    def slip_days(self) -> int:
        return sum(entry.slip_days for entry in self.entries.values())


def class_totals(
    books: Sequence[AssignmentBook], settings: Settings, now: datetime
) -> list[CourseTotal]:
    """Return one for everyone who is on a roster or has a grade, in order of `student`."""
    entries: dict[int, dict[str, Entry]] = {}
    classes = [(book, book.official_grades()) for book in books]
    people = [
        person
        for person in (books[0].people if books else ())
        if any(graded.of(person) or person.is_expected_in(b.name) for b, graded in classes)
    ]
    for book, graded in classes:
        work = {person: each for each in book.work().students for person in each.people}
        for person in people:
            if graded.grades and person.id in work:
                entry = entry_for(graded.of(person), work[person.id], graded, now)
                entries.setdefault(person.id, {})[book.name] = entry
    totals = [course_total(p, entries[p.id], settings) for p in people if p.id in entries]
    return sorted(totals, key=lambda each: each.person.student.casefold())


def entry_for(grade: Grade | None, work: StudentWork, graded: ClassGrades, now: datetime) -> Entry:
    out_of = (grade or graded).scheme.out_of_when_marked
    if work.is_excused:
        return Entry(None, out_of, EXCUSED, counts=False)
    if grade:
        # A published grade stands, and so counts, while a change to it waits.
        blocker = replace(grade, is_pending=False).export_blocker
        remark, slip_days = blocker or grade.export_blocker or "", grade.lateness.slip_days
        if blocker in _UNUSABLE:
            return Entry(0, out_of, remark, is_final=False, slip_days=slip_days)
        return Entry(grade.total, out_of, remark, not blocker, not remark, slip_days)
    if not graded.possible_senders.isdisjoint(work.people):
        return Entry(None, out_of, UNMATCHED, counts=False, is_final=False)
    if work.deadline.due and not work.deadline.is_past(now):
        return Entry(None, out_of, NOT_DUE, counts=False)
    return Entry(0, out_of, GradeState.DID_NOT_SUBMIT)


def course_total(person: Person, entries: Mapping[str, Entry], settings: Settings) -> CourseTotal:
    options = settings.assignments
    weights = {
        name: options[name].weight
        for name, entry in entries.items()
        if entry.counts and entry.out_of and options[name].weight
    }

    def mean(without: frozenset[str]) -> float:
        kept = {name: weight for name, weight in weights.items() if name not in without}
        return sum(entries[name].share * weight for name, weight in kept.items()) / sum(
            kept.values()
        )

    if not weights:
        return CourseTotal(person, entries, frozenset(), None)
    droppable = [name for name in weights if options[name].droppable]
    count = min(settings.drop_lowest, len(droppable), len(weights) - 1)
    # With weights, the lowest share need not be the best to drop. Those that pull the mean down
    # most are, and choosing them again until the mean stops rising finds the best set.
    dropped = frozenset(droppable[:count])
    while True:
        level = mean(dropped)
        by_pull = sorted(droppable, key=lambda n: weights[n] * (entries[n].share - level))
        if mean(better := frozenset(by_pull[:count])) <= level:
            return CourseTotal(person, entries, dropped, round(100 * level, 2))
        dropped = better
