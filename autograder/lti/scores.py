"""Which published grades a column in the LMS should have, why not the rest, and which it has."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from pydantic import TypeAdapter

from autograder.gradebook.book import AssignmentBook
from autograder.gradebook.class_grades import ClassGrades
from autograder.gradebook.database import Database
from autograder.gradebook.grade import Grade, GradeState
from autograder.gradebook.student_work import ClassWork
from autograder.lms.plan import why_not_final
from autograder.lms.roster_grades import why_withheld
from autograder.lti.claims import CANVAS
from autograder.lti.courses import Courses, LineItem
from autograder.lti.members import rows_by_user
from autograder.reports.words import points
from autograder.roster.identity import Identity
from autograder.roster.people import Person

_CANVAS_MAY_DEDUCT = (
    "late, and Canvas may take off points too: under `late:` in grading.yml, set `canvas_deducts` "
    "to `true` if it has a late policy, or `false` if not"
)
_NOBODY_DEDUCTS = (
    "late, and this LMS takes no points off a tool's grades: under `late:` in grading.yml, set "
    "`moodle_deducts` and `canvas_deducts` to `false`"
)


@dataclass(frozen=True)
class Score:
    """Stored as JSON, so a new field needs a default."""

    points: float
    out_of: float
    submitted: datetime | None = None
    is_in_doubt: bool = False  # of one that was sent: whether the LMS may not have it

    def __str__(self) -> str:
        return f"{points(self.points)} / {points(self.out_of)}"

    @property
    def share(self) -> float:
        return self.points / self.out_of


_SCORE = TypeAdapter(Score)

Key = tuple[str, str]  # a column's address, and a user


@dataclass(frozen=True)
class Entry:
    """One student's place in one column."""

    line_item: LineItem
    user: str
    person: Person
    score: Score | None  # that it should have; None if nothing may be sent
    why_not: str
    sent: Score | None  # the last that it is known to have had

    @property
    def key(self) -> Key:
        return self.line_item.url, self.user

    @property
    def product(self) -> str:
        return self.line_item.course.details.product

    @property
    def is_due(self) -> bool:
        return self.score is not None and self.score != self.sent


@dataclass
class ScorePlan:
    entries: list[Entry] = field(default_factory=list)
    strangers: list[Person] = field(default_factory=list)  # who have a grade, and no column


class SentScores:
    def __init__(self, db: Database) -> None:
        self._db = db

    def of(self, line_item: LineItem) -> dict[str, Score]:
        query = "SELECT user, score FROM lti_scores WHERE line_item = ?"
        rows = self._db.run(query, [line_item.url])
        return {user: _SCORE.validate_json(text) for user, text in rows}

    def record(self, scores: Mapping[Key, Score]) -> None:
        rows = ((*key, _SCORE.dump_json(score).decode()) for key, score in scores.items())
        self._db.run_many("INSERT OR REPLACE INTO lti_scores VALUES (?, ?, ?)", rows)


def plan_scores(book: AssignmentBook, now: datetime) -> ScorePlan:
    """Return an entry for each student in each column, while students can see their grades."""
    db, courses = book.gradebook.db, Courses(book.gradebook.db)
    with db.transaction():
        line_items = courses.line_items(book.name)
        if not line_items or not book.publication.is_visible:
            return ScorePlan()
        graded, work = book.grades(), book.work()
        rows, entries = rows_by_user(graded.people), []
        waiting = _reasons_to_wait(graded, work, now)
        for item in line_items:
            sent = SentScores(db).of(item)
            for user in courses.students(item.course):
                if own := rows.get(item.course.lti_user(user)):
                    entries.append(_entry(item, user, own[0], graded, waiting, sent.get(user)))
    placed = {each.person.id for each in entries}
    owners = (person for grade in graded.grades.values() for person in graded.owners(grade))
    return ScorePlan(entries, [person for person in owners if person.id not in placed])


def _reasons_to_wait(graded: ClassGrades, work: ClassWork, now: datetime) -> dict[int, str]:
    """Return, by person, why their grade or their lack of one may not be the last word."""
    reasons = dict.fromkeys(work.still_extended(now), "with an extension that is still running")
    possible_twins = {n for p in graded.people if p.candidates for n in (p.id, *p.candidates)}
    for student in work.students:
        for person in student.people:
            if person in reasons or graded.of(graded.people[person]):
                continue
            if student.deadline.due and not student.deadline.is_past(now):
                reasons[person] = "with no work yet, and a deadline that has not passed"
            elif graded.unmatched or person in possible_twins:
                reasons[person] = "with no work, unless some is theirs under another name"
    return reasons


def _entry(
    item: LineItem,
    user: str,
    row: Identity,
    graded: ClassGrades,
    waiting: Mapping[int, str],
    sent: Score | None,
) -> Entry:
    person = graded.people.owners(row.id)[0]
    grade, why_not = graded.of(person), why_withheld(graded, person) or waiting.get(person.id)
    if not why_not and row.id not in person.certain:  # and so they cannot come in to upload
        why_not = "matched by name alone, until you confirm it under LMS"
    if why_not or not grade:
        no_grade = "dropped here" if person.is_dropped else GradeState.DID_NOT_SUBMIT
        return Entry(item, user, person, None, why_not or no_grade, sent)
    if grade.attempt.sender not in person.certain:
        why_not = "with work that is matched by name alone, until you confirm it"
    else:
        why_not = why_not_final(grade, graded) or _why_not_sendable(grade, graded, item)
    return Entry(item, user, person, None if why_not else _score(grade, graded), why_not, sent)


def _why_not_sendable(grade: Grade, graded: ClassGrades, item: LineItem) -> str:
    """Lateness must cost once. Canvas deducts by the time that we send, and no other LMS does."""
    late = graded.policy.late
    if not grade.scheme.out_of_when_marked:
        return "on an assignment that has no points to give"
    if item.course.details.product == CANVAS:
        return _CANVAS_MAY_DEDUCT if grade.penalty and late.canvas_deducts is None else ""
    is_left_to_lms = (late.moodle_deducts or late.canvas_deducts) and late.percent_per_day
    is_late = grade.lateness.days and not grade.set_total
    return _NOBODY_DEDUCTS if is_left_to_lms and is_late else ""


def _score(grade: Grade, graded: ClassGrades) -> Score:
    assert grade.total is not None
    time = grade.attempt.source.time
    submitted = graded.policy.deadline.local(time) if time else None
    return Score(grade.total, grade.scheme.out_of_when_marked, submitted)
