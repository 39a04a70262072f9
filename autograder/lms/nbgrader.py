"""Takes students, marks and comments from nbgrader's gradebook, and writes its CSV of grades."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from autograder.course.assignment import Assignment
from autograder.course.formats.nbgrader.database import Database, Marking, Student
from autograder.course.formats.nbgrader.source import Source
from autograder.gradebook.adjustments import (
    Adjustment,
    Comment,
    Entry,
    Mark,
    Override,
    Withdrawal,
    question_of,
    topic_of,
)
from autograder.gradebook.attempts import Attempt
from autograder.gradebook.book import AssignmentBook
from autograder.gradebook.class_grades import ClassGrades
from autograder.gradebook.grade import Grade
from autograder.layout import Role
from autograder.lms import summary
from autograder.lms.interface import Roster
from autograder.lms.roster_grades import enrol
from autograder.reports.table import Rows
from autograder.reports.words import counted
from autograder.roster.people import Person
from autograder.roster.rows import RosterRow
from autograder.submissions.discovery import RawSubmission
from autograder.submissions.source import NBGRADER

_HEADER = (
    *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
    *("raw_score", "late_submission_penalty", "score", "max_score"),
)


def enrol_students(book: AssignmentBook, batch: Iterable[RawSubmission], actor: str) -> None:
    """Add those in gradebook.db and, as nbgrader would, anybody else who has a folder."""
    if not (students := _students(book.assignment)):
        return
    senders = (each.student for each in batch if each.source.lms == NBGRADER)
    students = {name: Student(name, "", "", "") for name in senders} | students
    rows = [_roster_row(each) for each in students.values()]
    enrol(book.gradebook, Roster(NBGRADER, rows, name="in nbgrader's gradebook"), actor)


def take_marks(book: AssignmentBook, actor: str) -> list[str]:
    """Record what has changed among nbgrader's marks and comments, and return what to tell staff.

    What staff have decided here stands, whatever nbgrader has.
    """
    if not isinstance(source := book.assignment.master, Source):
        return []
    database, name = Database(source.settings.database), source.path.parent.name
    submissions, reason = database.submissions(name), f"{NBGRADER} #{database.key(name)}"
    ids = {person.id: _nbgrader_ids(person) for person in book.people}
    new, left = list[tuple[int, Adjustment]](), list[str]()
    for work in book.work().students if submissions else ():
        entries = book.gradebook.adjustments.about(book.name, {work.identity, *work.senders})
        for student in sorted({n for each in work.people for n in ids[each]} & submissions.keys()):
            theirs = submissions[student]
            own = [a for a in work.attempts if (a.source.lms, *a.source.ids) == (NBGRADER, student)]
            if marked := [each for each in own if _is_same_time(each.source.time, theirs.time)]:
                wanted = _adjustments(theirs.markings, marked[-1], source)
                new += [(marked[-1].sender, c) for c in _changes(wanted, entries, book, reason)]
            elif theirs.markings and own:
                left.append(f"{student}: they are for a submission with another timestamp")
            elif theirs.markings and work.attempts:
                left.append(f"{student}: grade their folder in {source.settings.submitted}/ first")
    remarks = list(summary.listed("nbgrader's marks were not taken for these", left))
    if new:
        answers = {(sender, question_of(adjustment)) for sender, adjustment in new}
        took = f"Took in marks and comments on {counted(len(answers), 'answer')} from nbgrader"
        book.adjust(new, took, actor, reason, by_hand=False)
        remarks.append(f"{took}.")
    return remarks


def grades_table(graded: ClassGrades) -> Rows:
    """As in `nbgrader export`, no work and no mark count as 0. No score is left empty."""
    students, deadline = _students(graded.assignment), graded.policy.deadline
    due = _utc(deadline.local(deadline.due) if deadline.due else None)
    layout = graded.assignment.master.layout
    name = layout.folders.assignment if layout else graded.assignment.name
    everyone = [(p, g) for g in graded.grades.values() for p in graded.owners(g)]
    rows: Rows = []
    for person, grade in [*everyone, *((each, None) for each in graded.without_work)]:
        if graded.is_excused(person):
            continue
        who, time = _as_student(person, students), grade and grade.attempt.source.time
        row = [name, due, _utc(deadline.local(time) if time else None)]
        row += [who.id, who.last_name, who.first_name, who.email]
        numbers = *_scores(grade), graded.scheme.out_of_when_marked
        rows.append([*row, *("" if each is None else str(float(each)) for each in numbers)])
    return [list(_HEADER), *sorted(rows, key=lambda row: (str(row[4]), str(row[5]), str(row[3])))]


def _students(assignment: Assignment) -> dict[str, Student]:
    if not isinstance(source := assignment.master, Source):
        return {}
    found = Database(source.settings.database).students()
    return {each.id: each for each in found if each.id not in source.settings.excluded_students}


def _roster_row(student: Student) -> RosterRow:
    name = f"{student.first_name} {student.last_name}".strip()
    return RosterRow(name, tuple(filter(None, (student.id, student.email))), [], student.id)


def _adjustments(markings: list[Marking], attempt: Attempt, source: Source) -> Iterator[Adjustment]:
    """A comment on an answer that has no points of its own goes to the next question."""
    cells = {(each.handout.cell.file, each.written.grade_id): each for each in source.cells}
    scores, comments = dict[str, Mark | Override](), defaultdict(list)
    for marking in markings:
        if not (cell := cells.get((marking.notebook, marking.grade_id))):
            continue
        below, above = source.cells[cell.handout.cell.number - 1 :], reversed(source.cells)
        question = next(each.question for each in (*below, *above) if each.question)
        given = marking.auto_score if marking.manual_score is None else marking.manual_score
        extra, out_of = marking.extra_credit or 0, cell.written.points
        points = (given or 0) + extra
        if marking.comment:
            comments[question].append(marking.comment.strip())
        elif out_of is not None:
            score: Mark | Override = Mark(attempt.submission, question, points, out_of)
            if cell.handout.role is Role.TEST:
                score = Override(attempt.submission, question, points, out_of, marking.auto_score)
            scores[question] = replace(score, extra_credit=max(points - out_of, 0))
    for question, score in scores.items():
        yield replace(score, comment="\n\n".join(comments.pop(question, ())))
    for question, texts in comments.items():
        yield Comment(attempt.submission, question, "\n\n".join(texts))


def _is_same_time(ours: datetime | None, theirs: datetime | None) -> bool:
    """nbgrader misreads a zone such as PDT or +03, but keeps the fraction of the second."""
    if ours and theirs and ours.microsecond:
        return ours.microsecond == theirs.microsecond and abs(ours - theirs) < timedelta(days=1)
    return ours == theirs


def _changes(
    wanted: Iterable[Adjustment], entries: list[Entry], book: AssignmentBook, reason: str
) -> Iterator[Adjustment]:
    """What brings one student's `entries` into line, on topics where staff have had no word.

    What nbgrader no longer has is taken back only if it came from this very database.
    """
    latest = {topic_of(each.adjustment): each for each in entries}
    reasons = {topic: book.gradebook.events.get(e.event).reason for topic, e in latest.items()}
    for adjustment in wanted:
        assert isinstance(adjustment, Mark | Override | Comment)
        if not (entry := latest.pop(topic := topic_of(adjustment), None)):
            yield adjustment
        elif reasons[topic].partition(" #")[0] == NBGRADER:
            last = entry.adjustment
            if last != replace(adjustment, submission=getattr(last, "submission", 0)):
                yield adjustment
    for topic, entry in latest.items():
        last = entry.adjustment
        if reasons[topic] == reason and isinstance(last, Mark | Override):
            yield Withdrawal(last.kind, last.question)
        elif reasons[topic] == reason and isinstance(last, Comment) and last.comment:
            yield replace(last, comment="")


def _nbgrader_ids(person: Person) -> list[str]:
    return [name for each in person.identities if each.lms == NBGRADER for name in each.lms_ids]


def _as_student(person: Person, students: dict[str, Student]) -> Student:
    name = next(iter(_nbgrader_ids(person)), person.student)
    first, _, last = person.name.rpartition(" ") if person.name != name else ("", "", "")
    email = next((each for each in person.ids if "@" in each), "")
    return students.get(name) or Student(name, first, last, email)


def _scores(grade: Grade | None) -> tuple[float | None, ...]:
    if not grade:
        return 0, 0, 0
    if grade.earned is None:
        return None, None, None
    if grade.lateness.unknown and not grade.set_total:
        return round(grade.earned, 4), None, None
    return round(grade.earned, 4), round(grade.penalty, 4), grade.total


def _utc(time: datetime | None) -> str:
    return str(time.astimezone(UTC).replace(tzinfo=None)) if time else ""
