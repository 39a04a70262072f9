"""`mark`: store hand marks, and write the reports again with them."""

import getpass
from functools import partial
from pathlib import Path

from autograder.cli.terminal import shown
from autograder.course.assignment import Assignment
from autograder.gradebook.derive import derive, open_gradebook
from autograder.gradebook.work import Shelf
from autograder.lms.marks import read_marks
from autograder.reports.folder import write_reports
from autograder.reports.words import counted


def mark_class(assignment: Assignment, sheet: Path, out: Path) -> None:
    with open_gradebook(assignment) as gradebook:
        grades = partial(derive, gradebook, Shelf(assignment, gradebook.files))
        marks = read_marks(sheet, grades(), getpass.getuser())
        gradebook.decisions.add(assignment.name, marks)
        write_reports(graded := grades(), out)
    waiting = sum(len(each.waiting) for each in graded.standings.values() if each.total is not None)
    print(f"Stored {counted(len(marks), 'mark')}, with {waiting} still to give.")
    print("Only the columns of hand-marked questions were read.")
    print(f"Wrote grades.csv, report.html and feedback/ in {shown(out)}")
