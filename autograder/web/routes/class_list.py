"""The staff's pages on a whole class: its list, its report, and getting work in."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from fastapi import APIRouter
from fastapi.responses import Response

from autograder.errors import UserError
from autograder.gradebook import enrolment, staff_actions
from autograder.gradebook.book import AssignmentBook
from autograder.gradebook.class_grades import ClassGrades
from autograder.gradebook.events import EventKind
from autograder.gradebook.grade import Grade, GradeState
from autograder.gradebook.totals import EXCUSED, UNMATCHED
from autograder.grading import intake, regrading
from autograder.lms.batches import Batch
from autograder.lms.systems import read_roster
from autograder.reports import concerns
from autograder.roster.people import Person
from autograder.web.auth import Instructor, Staff
from autograder.web.errors import NotFound
from autograder.web.paging import Page

_SHEETS = ".csv", ".xlsx"

router = APIRouter(prefix="/staff")


@dataclass(frozen=True)
class Row:
    student: str
    name: str
    people: list[Person]
    grade: Grade | None
    state: str
    concern: str = ""

    @property
    def labels(self) -> list[str]:
        """What it can be filtered by."""
        is_late = self.grade and (self.grade.lateness.days or self.grade.attempt.source.late)
        is_unmatched = any(person.is_unmatched_sender for person in self.people)
        flags = {"needs a look": self.concern, "late": is_late, "unmatched": is_unmatched}
        return [self.state, *(label for label, holds in flags.items() if holds)]


_ORDERS: dict[str, Callable[[Row], Any]] = {
    "student": lambda row: (row.name or row.student).casefold(),
    "status": lambda row: row.state,
    "submitted": lambda row: row.grade.submitted if row.grade else "",
    "total": lambda row: -1 if not row.grade or row.grade.total is None else row.grade.total,
}


@router.get("")
def overview(context: Staff) -> Response:
    return context.page("overview")


@router.get("/assignments/{name}")
def class_list(
    context: Staff, search: str = "", show: str = "", sort: str = "student", page: int = 1
) -> Response:
    if not context.queue.fault:
        context.queue.dispatch()  # a command may have queued something
    to_grade = len(context.queue.grading)  # before the grades, or the last could go unshown
    rows = _rows(graded := context.queue.loaded.grades())
    labels = [row.labels for row in rows]
    wanted = [
        row
        for row, own in zip(rows, labels, strict=True)
        if show in ("", *own) and (not search or any(p.has_text(search) for p in row.people))
    ]
    order = _ORDERS.get(sort.removeprefix("-"), _ORDERS["student"])
    wanted.sort(key=order, reverse=sort.startswith("-"))
    return context.page(
        "class_list",
        page=Page.of(wanted, page),
        query={"search": search, "show": show, "sort": sort},
        counts=Counter(label for own in labels for label in own),
        to_grade=to_grade,
        last_batch=context.gradebook.events.latest(context.book.name, EventKind.BATCH),
        last_changes=0 if to_grade else _last_changes(context.book),
        stale_marks=staff_actions.marks_to_carry(graded),
    )


@router.get("/assignments/{name}/report")
def report(context: Staff) -> Response:
    return context.page("class_report")


@router.post("/assignments/{name}/submissions")
def bulk_upload(context: Instructor) -> Response:
    if not (paths := context.saved("submissions")):
        raise UserError("Choose the LMS's zip, or some notebooks.")
    # A sheet that was dropped together with the zip is its worksheet.
    sheets = [each for each in paths if each.suffix.lower() in _SHEETS and paths[1:]]
    paths = [each for each in paths if each not in sheets] or paths
    book, roster = context.book, next(map(read_roster, context.saved("roster") + sheets), None)
    batch = Batch.read(book.assignment, paths, roster)
    if not context.text("force"):
        remedy = "If it is, tick the box to take it anyway."
        intake.check_batch(book, batch.submissions, remedy, least=1)
    stored = intake.store_files(book, batch.submissions)
    with context.gradebook.db.transaction():
        batch.record(book, stored, context.actor)
        regrading.retry_failures(book)
    return context.to_tab()


@router.post("/assignments/{name}/regrade")
def regrade(context: Instructor) -> Response:
    if context.queue.reload():
        regrading.regrade(context.queue.book, context.actor)
    return context.to_tab()


@router.post("/assignments/{name}/match")
def match(context: Instructor) -> Response:
    """Say whose some work is: a candidate's, those whom staff have typed, or nobody's."""
    people = context.book.people
    sender = people.identities.get(context.id("sender"))
    if not sender or sender.is_roster_row or sender.assignment != context.book.name:
        raise NotFound
    owners = [people[each] for each in context.ids("person") if each in people]
    if not owners and not context.text("nobody"):
        names = filter(None, map(str.strip, context.text("names").split(";")))
        if not (owners := [people.find_one(name, sender.assignment) for name in names]):
            raise UserError("Give the student's name, id or email.")
    enrolment.assign(context.gradebook, sender, owners, context.actor)
    context.state.catch_up()
    return context.to_tab()


@router.post("/assignments/{name}/carry")
def carry_marks(context: Instructor) -> Response:
    old, new, scale = context.text("old"), context.text("new"), bool(context.text("scale"))
    staff_actions.carry_marks(context.book, old, new, scale=scale, actor=context.actor)
    return context.to_tab()


@router.post("/assignments/{name}/shared")
def share_files(context: Instructor) -> Response:
    """Say which of an otter zip's files students have. The rest are kept from public checks."""
    book, ticked = context.book, set(context.ids("file"))
    shared = {name: number in ticked for number, name in enumerate(sorted(book.assignment.data), 1)}
    with context.gradebook.db.transaction():
        book.add_event(EventKind.SETTINGS, "Said which files students have", context.actor)
        context.gradebook.assignments.set_shared_files(book.name, shared)
    context.queue.reload()
    return context.to_tab()


def _last_changes(book: AssignmentBook) -> int:
    """Count the grades that changed at the newest event to touch any, if that was to many."""
    event = book.history.event_of(book.history.revision)
    if not event or book.gradebook.events.get(event).kind in (
        EventKind.UPLOAD,
        EventKind.ADJUSTMENT,
    ):
        return 0
    return len(book.history.changes([event]))


def _rows(graded: ClassGrades) -> list[Row]:
    """Return everyone who has sent something, and everyone on a roster who has not."""
    rows = [
        Row(s, graded.name(each), graded.owners(each), each, each.state, concerns.about(each))
        for s, each in graded.grades.items()
    ]
    for person in graded.without_work:
        is_possible = person.id in graded.possible_senders
        state = UNMATCHED if is_possible else GradeState.DID_NOT_SUBMIT
        state = EXCUSED if graded.is_excused(person) else state
        rows.append(Row(person.student, person.name, [person], None, state))
    return rows
