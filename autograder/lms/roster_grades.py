"""Brings a roster into the gradebook, and reads the grades back by the roster's own rows."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Self

from autograder.errors import UserError
from autograder.gradebook import enrolment
from autograder.gradebook.adjustments import Adjustment, Extension
from autograder.gradebook.book import AssignmentBook
from autograder.gradebook.class_grades import ClassGrades
from autograder.gradebook.grade import Grade, GradeState
from autograder.gradebook.store import Gradebook
from autograder.gradebook.student_work import StudentWork
from autograder.lms.interface import Roster
from autograder.reports.words import counted
from autograder.roster.identity import MOODLE, roster_identities, sender_identity
from autograder.roster.matching import Evidence, evidence, have_same_name
from autograder.roster.names import normalize_name
from autograder.roster.people import Person
from autograder.roster.rows import RosterRow
from autograder.roster.spreadsheet import moment
from autograder.submissions.discovery import RawSubmission


@dataclass(frozen=True)
class RosterGrades:
    graded: ClassGrades
    roster: Roster
    grades: dict[RosterRow, Grade]  # in the roster's order
    absent: list[RosterRow]  # less anyone who may have sent unmatched work, or has been dropped
    unmatched: dict[str, str]  # by student, why they have no row
    possible_teams: list[str]  # matched to one person, but under another name
    withheld: dict[RosterRow, str]  # why nothing may be sent for them, not even a zero

    @classmethod
    def of(cls, graded: ClassGrades, roster: Roster, identities: list[int]) -> Self:
        """`identities` are the rows', as `enrol` returns them."""
        people = graded.people
        owners = {row: people.owners(n)[0] for row, n in zip(roster.rows, identities, strict=True)}
        grades = {row: grade for row, owner in owners.items() if (grade := graded.of(owner))}
        listed = {grade.student for grade in grades.values()}
        others = {s: graded.owners(g) for s, g in graded.grades.items() if s not in listed}
        senders = {s: own[0] for s, own in others.items() if own and not _is_nobodys(own[0])}
        possible = {each for sender in senders.values() for each in sender.candidates}
        absent = [
            row
            for row, owner in owners.items()
            if row not in grades and owner.id not in possible and not owner.is_dropped
        ]
        unmatched = {student: graded.why_unmatched(sender) for student, sender in senders.items()}
        teams = [g.student for row, g in grades.items() if _may_be_a_teams(graded, g, owners[row])]
        withheld = {row: why for row, p in owners.items() if (why := why_withheld(graded, p))}
        return cls(graded, roster, grades, absent, unmatched, teams, withheld)


def enrol(gradebook: Gradebook, roster: Roster, actor: str, assignment: str = "") -> list[int]:
    """Add a roster's people to the gradebook, and return the identity of each row."""
    rows = roster_identities(roster.rows, roster.lms, assignment)
    return enrolment.add_roster(gradebook, rows, roster.name, actor)


def enrol_for_export(book: AssignmentBook, roster: Roster, actor: str) -> list[int]:
    """Like `enrol`, and take in any change to the LMS's extensions since the grading.

    Refuse another course's roster, which would add strangers for nothing.
    """
    with book.gradebook.db.transaction():
        known = set(book.people.identities)
        rows = enrol(book.gradebook, roster, actor, book.name)
        owners = [book.people.owners(row)[0] for row in rows]
        candidates = {each for person in book.people for each in person.candidates}
        if not any(p.id in candidates or p.candidates or _has_any(p, known) for p in owners):
            raise UserError(
                f"Nobody in {roster.name} has sent work or is on an earlier roster. If it is the "
                "right file, say whose the work is under `matches:` in grading.yml."
            )
        _take_extensions(book, roster, rows, actor)
    return rows


def lms_extension(work: StudentWork, dues: list[datetime | None], lms: str) -> Extension | None:
    """Return what brings a student's deadline into line with theirs in an LMS, if it is not.

    A team gets the latest of its members'. One that is earlier than theirs here does not count.
    """
    deadline = work.own_deadline.extended(dues)
    if deadline == work.deadline:
        return None
    return Extension(None if deadline == work.own_deadline else deadline.due, lms)


def _take_extensions(book: AssignmentBook, roster: Roster, rows: list[int], actor: str) -> None:
    """Record, in one event, each extension that the LMS has granted, changed or removed.

    The LMS must show the very work that is here, or another assignment's dates could be taken.
    """
    if not roster.sent:
        return
    rows_of = defaultdict(list)
    for row, identity in zip(roster.rows, rows, strict=True):
        rows_of[book.people.owners(identity)[0].id].append(row)
    changed: list[tuple[int, Adjustment]] = []
    for work in book.work().students:
        own = [row for person in work.people for row in rows_of[person]]
        is_shown = any(_has_attempt_at(work, roster.sent[row]) for row in own if row in roster.sent)
        dues = [roster.due_dates.get(row) for row in own]
        if is_shown and (extension := lms_extension(work, dues, roster.lms)):
            changed.append((work.identity, extension))
    if changed:
        summary = f"Took in {counted(len(changed), 'extension')} from {roster.lms.title()}"
        book.adjust(changed, summary, actor, by_hand=False)


def with_worksheet_times(
    batch: list[RawSubmission], roster: Roster, assignment: str
) -> list[RawSubmission]:
    """Give Moodle's submissions their times and deadlines, which only its worksheet has."""
    if roster.lms != MOODLE:
        return batch
    identities = roster_identities(roster.rows, roster.lms, assignment)
    by_number = {row.lms_id: (row, each) for row, each in zip(roster.rows, identities, strict=True)}
    # Members can have different deadlines, and the team gets the latest.
    by_due = sorted(roster.due_dates, key=lambda row: roster.due_dates[row].timestamp())
    by_team = {normalize_name(row.team): row for row in (*roster.rows, *by_due) if row.team}

    def dated(raw: RawSubmission) -> RawSubmission:
        if raw.source.lms != MOODLE or not raw.source.ids:
            return raw
        sender, found = sender_identity(assignment, raw.student, raw.source), None
        if pair := by_number.get(raw.source.ids[0]):
            found = pair[0] if evidence(sender, pair[1]) is Evidence.ID else None
        found = by_team.get(normalize_name(sender.name), found)
        if not found:
            return raw
        time, due = moment(found.submitted), roster.due_dates.get(found)
        return replace(raw, source=replace(raw.source, time=time, due=due))

    return list(map(dated, batch))


def _has_attempt_at(work: StudentWork, time: datetime) -> bool:
    local, times = work.deadline.local, (each.source.time for each in work.attempts)
    return any(each and local(each) == local(time) for each in times)


def why_withheld(graded: ClassGrades, person: Person) -> str:
    """Return why nothing may be sent for a person, not even a zero, or "" if it may."""
    if graded.is_excused(person):
        return "excused here"
    is_pending = graded.is_pending(person) and not graded.of(person)
    return GradeState.CHANGE_PENDING if is_pending else ""


def _has_any(person: Person, identities: set[int]) -> bool:
    return any(each.id in identities for each in person.identities)


def _is_nobodys(person: Person) -> bool:
    """Whether staff have said that this work belongs to nobody on the roster."""
    return not person.is_on_roster and not person.is_unmatched_sender


def _may_be_a_teams(graded: ClassGrades, grade: Grade, owner: Person) -> bool:
    """Canvas files a group's work under the group's name and one member's id."""
    sender = graded.people.identities.get(grade.attempt.sender)
    if not sender or sender.lms != "canvas" or sender.id in owner.pinned or not owner.name:
        return False
    return not any(have_same_name(sender, i) for i in owner.identities if i.is_roster_row)
