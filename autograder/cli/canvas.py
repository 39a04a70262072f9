"""`canvas fetch` and `canvas push`."""

from dataclasses import replace
from pathlib import Path

import typer

from autograder.cli.terminal import say
from autograder.course.assignment import Assignment
from autograder.course.lateness import Deadline
from autograder.errors import UserError
from autograder.gradebook.derive import results_that_count
from autograder.gradebook.standing import ClassResults
from autograder.lms import summary
from autograder.lms.canvas_api import Remote
from autograder.lms.canvas_http import connect
from autograder.lms.interface import Person
from autograder.lms.matching import match_class
from autograder.lms.plan import Change, Plan, plan
from autograder.reports import pages
from autograder.reports.words import counted
from autograder.results import printable


def fetch(address: str, folder: Path) -> None:
    with connect(address) as found:
        students = Remote(*found).download(folder)
    print(f"Fetched every attempt of {counted(students, 'student')} into {folder}")


def push(
    assignment: Assignment, address: str, *, zero_missing: bool, feedback: bool, ask: bool
) -> None:
    with connect(address) as found:
        remote = Remote(*found)
        roster, column = remote.gradebook()
        if not column.maximum:
            raise UserError(f"`{column.title}` is worth no points in Canvas. Give it some.")
        deadline = Deadline.of(assignment.settings, assignment.name)
        deducts = deadline.has_penalty and remote.deducts_for_lateness()
        graded = results_that_count(assignment, penalise=not deducts)
        matching = match_class(roster, graded, assignment)
        planned = plan(graded, matching, column, zero_missing=zero_missing)
        planned = _without_overtaken(planned, graded, remote)
        say(summary.changes(planned, column, matching))
        if deducts:
            print("Canvas has its own late policy, so these grades carry no penalty of ours.")
        say(graded.remarks)
        grades = [change for change in planned.changes if change.kind != "unchanged"]
        scored = {c.person: c.student for c in planned.changes if c.student and feedback}
        comments = remote.lacking({p: pages.feedback(graded, s) for p, s in scored.items()})
        if not grades and not comments:
            print("There is nothing to send.")
            return
        work = f"{counted(len(grades), 'grade')} and {counted(len(comments), 'feedback page')}"
        if ask:
            typer.confirm(f"Send {work} to Canvas?", abort=True)
        _send(remote, grades, comments)
    print(f"Sent {work}, and read them back.")


def _without_overtaken(planned: Plan, graded: ClassResults, remote: Remote) -> Plan:
    """Less those who have sent Canvas something that has not been graded here."""

    def is_overtaken(change: Change) -> bool:
        if not (newest := remote.submitted(change.person.key)):
            return False
        return not change.student or newest > graded.standings[change.student].known_until

    overtaken = [change.person for change in planned.changes if is_overtaken(change)]
    changes = [change for change in planned.changes if change.person not in overtaken]
    left_out = planned.left_out | {"with newer work in Canvas": overtaken}
    return replace(planned, changes=changes, left_out=left_out)


def _send(remote: Remote, grades: list[Change], comments: dict[Person, bytes]) -> None:
    if said := remote.post(grades):
        print(printable(said))
    remote.read_back()
    shown = [replace(change, old=remote.grade(change.person.key)) for change in grades]
    refused = [change.person for change in shown if change.kind != "unchanged"]
    comments = {person: page for person, page in comments.items() if person not in refused}
    for person, page in comments.items():
        remote.comment(person.key, page)
    if comments:
        remote.read_back()
    lacking = remote.lacking(comments)
    say(summary.listed("Canvas does not show the grade for", refused))
    say(summary.listed("Canvas does not show the feedback for", lacking))
    if refused or lacking:
        raise UserError("The rest arrived. Run this again to send only what is missing.")
