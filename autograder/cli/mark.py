"""`mark`: store hand marks, and write the reports again with them."""

from pathlib import Path

from autograder.cli.run import Options, changing
from autograder.cli.terminal import say
from autograder.course.assignment import Assignment
from autograder.lms.mark_sheet import store_marks
from autograder.lms.summary import listed
from autograder.reports.words import counted


def mark_class(assignment: Assignment, sheet: Path, options: Options) -> None:
    with changing(assignment, options) as run:
        found = store_marks(run.book, sheet, run.actor)
        scored = (each for each in run.book.grades().grades.values() if each.total is not None)
        waiting = sum(len(each.waiting) for each in scored)
        print(f"Stored {counted(len(found.marks), 'mark')}, with {waiting} still to give.")
        print("Only the columns of hand-marked questions were read.")
        say(listed("Left as they are; to go back to one, use a fresh grades.csv", found.superseded))
