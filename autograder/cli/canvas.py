"""`canvas fetch` and `canvas push`."""

import getpass
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import typer

from autograder.cli.terminal import say
from autograder.course.assignment import Assignment
from autograder.course.lateness import Lateness
from autograder.errors import UserError
from autograder.gradebook.book import AssignmentBook, open_book
from autograder.gradebook.class_grades import ClassGrades
from autograder.lms import summary
from autograder.lms.canvas_api import CanvasAssignment
from autograder.lms.canvas_groups import with_members, without_split_groups
from autograder.lms.canvas_http import connect
from autograder.lms.plan import Change, Plan, plan
from autograder.lms.roster_grades import RosterGrades, enrol_for_export
from autograder.reports import pages
from autograder.reports.words import counted
from autograder.results import printable
from autograder.roster.rows import RosterRow


def fetch(address: str, folder: Path) -> None:
    with connect(address) as found:
        students, missing = CanvasAssignment(*found).download(folder)
    which = "the other attempts" if missing else "every attempt"
    say(summary.listed("Left out, since Canvas would not give one of the attempt's files", missing))
    print(f"Fetched {which} of {counted(students, 'student')} into {folder}")
    if missing:
        raise UserError("Look at those in Canvas. Run this again to fetch only what is missing.")


def push(
    assignment: Assignment, address: str, *, zero_missing: bool, feedback: bool, ask: bool
) -> None:
    with connect(address) as found, open_book(assignment) as book:
        remote = CanvasAssignment(*found)
        roster, column = remote.gradebook()
        if not column.maximum:
            raise UserError(f"`{column.title}` is worth no points in Canvas. Give it some.")
        book.require_work()
        rows = enrol_for_export(book, roster, getpass.getuser())
        say(
            summary.changes_after(
                book, book.opened_after, heading="Changed by the roster or the settings"
            )
        )
        deducts = book.policy.deadline.has_penalty and remote.deducts_for_lateness()
        graded = _without_penalties(book.grades()) if deducts else book.grades()
        groups = remote.groups()
        matched = with_members(RosterGrades.of(graded, roster, rows), groups)
        planned = _without_overtaken(plan(matched, column, zero_missing=zero_missing), remote)
        planned = without_split_groups(planned, groups)
        say(summary.changes(planned, column, matched))
        if deducts:
            print("Canvas has its own late policy, so these grades carry no penalty of ours.")
        say(graded.remarks)
        grades = [change for change in planned.changes if change.kind != "unchanged"]
        scored = {c.row: c.grade for c in planned.changes if c.grade and feedback}
        comments = remote.lacking({r: pages.feedback(graded, g) for r, g in scored.items()})
        comments = _safe_to_show(comments, remote, book)
        if not grades and not comments:
            print("There is nothing to send.")
            return
        work = f"{counted(len(grades), 'grade')} and {counted(len(comments), 'feedback page')}"
        if any(remote.shows_at_once(row.lms_id) for row in (*comments, *(c.row for c in grades))):
            print("Canvas will show these to students at once.")
        if ask:
            typer.confirm(f"Send {work} to Canvas?", abort=True)
        book.hold("Sent the grades to Canvas", getpass.getuser())
        _send(remote, grades, comments)
    print(f"Sent {work}, and read them back.")


def _without_penalties(graded: ClassGrades) -> ClassGrades:
    grades = {
        student: replace(each, lateness=Lateness()) for student, each in graded.grades.items()
    }
    return replace(graded, grades=grades)


def _without_overtaken(planned: Plan, remote: CanvasAssignment) -> Plan:
    """Leave out those who have sent Canvas something that has not been graded here."""

    def is_overtaken(change: Change) -> bool:
        if not (newest := remote.submitted(change.row.lms_id)):
            return False
        return not change.grade or newest > change.grade.known_until

    overtaken = [change.row for change in planned.changes if is_overtaken(change)]
    return planned.without(overtaken, "with newer work in Canvas")


def _safe_to_show(
    comments: dict[RosterRow, bytes], remote: CanvasAssignment, book: AssignmentBook
) -> dict[RosterRow, bytes]:
    """Hold back the pages that students would see at once while anybody still has time."""
    hidden = {row: page for row, page in comments.items() if not remote.shows_at_once(row.lms_id)}
    if len(hidden) == len(comments):
        return comments
    ours = (work.deadline for work in book.work().students)
    deadlines = [*remote.due_dates().values(), *(each.local(each.due) for each in ours if each.due)]
    if not deadlines or max(deadlines) <= datetime.now(UTC):
        return comments
    print(
        f"Holding back {counted(len(comments) - len(hidden), 'feedback page')}: they show hidden "
        f"tests' inputs, and the last deadline is {book.policy.deadline.shown(max(deadlines))}. "
        "Run this again after that. Or, in Canvas, hide the grades and set the posting policy to "
        "Manually."
    )
    return hidden


def _send(remote: CanvasAssignment, grades: list[Change], comments: dict[RosterRow, bytes]) -> None:
    if said := remote.post(grades):
        print(printable(said))
    remote.read_back()
    shown = [replace(change, old=remote.grade(change.row.lms_id)) for change in grades]
    refused = [change.row for change in shown if change.kind != "unchanged"]
    comments = {row: page for row, page in comments.items() if row not in refused}
    for row, page in comments.items():
        remote.comment(row.lms_id, page)
    if comments:
        remote.read_back()
    lacking = remote.lacking(comments)
    say(summary.listed("Canvas does not show the grade for", refused))
    say(summary.listed("Canvas does not show the feedback for", lacking))
    if refused or lacking:
        raise UserError("The rest arrived. Run this again to send only what is missing.")
