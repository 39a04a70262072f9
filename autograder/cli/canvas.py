"""`canvas fetch` and `canvas push`."""

import getpass
from dataclasses import replace
from pathlib import Path

import typer

from autograder.cli.terminal import say
from autograder.course.assignment import Assignment
from autograder.course.lateness import Lateness
from autograder.errors import UserError
from autograder.gradebook.book import open_book
from autograder.gradebook.class_grades import ClassGrades
from autograder.lms import summary
from autograder.lms.canvas_api import CanvasAssignment
from autograder.lms.canvas_http import connect
from autograder.lms.plan import Change, Plan, plan
from autograder.lms.roster_grades import RosterGrades, enrol_for_export
from autograder.reports import pages
from autograder.reports.words import counted
from autograder.results import printable
from autograder.roster.rows import RosterRow


def fetch(address: str, folder: Path) -> None:
    with connect(address) as found:
        students = CanvasAssignment(*found).download(folder)
    print(f"Fetched every attempt of {counted(students, 'student')} into {folder}")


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
        matched = RosterGrades.of(graded, roster, rows)
        planned = _without_overtaken(plan(matched, column, zero_missing=zero_missing), remote)
        say(summary.changes(planned, column, matched))
        if deducts:
            print("Canvas has its own late policy, so these grades carry no penalty of ours.")
        say(graded.remarks)
        grades = [change for change in planned.changes if change.kind != "unchanged"]
        scored = {c.row: c.grade for c in planned.changes if c.grade and feedback}
        comments = remote.lacking({r: pages.feedback(graded, g) for r, g in scored.items()})
        if not grades and not comments:
            print("There is nothing to send.")
            return
        work = f"{counted(len(grades), 'grade')} and {counted(len(comments), 'feedback page')}"
        if ask:
            typer.confirm(f"Send {work} to Canvas?", abort=True)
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
    changes = [change for change in planned.changes if change.row not in overtaken]
    left_out = planned.left_out | {"with newer work in Canvas": overtaken}
    return replace(planned, changes=changes, left_out=left_out)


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
