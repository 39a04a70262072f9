"""`mark`: store hand marks, and write the reports again with them."""

import getpass
from pathlib import Path

from autograder.cli.summary import shown
from autograder.course.layout import Assignment
from autograder.gradebook.standing import derive, open_gradebook
from autograder.lms.marks import read_marks
from autograder.reports.folder import write_reports
from autograder.reports.words import counted


def mark_class(assignment: Assignment, sheet: Path, out: Path) -> None:
    with open_gradebook(assignment) as gradebook:
        marks = read_marks(sheet, derive(gradebook, assignment))
        gradebook.add_marks(marks, getpass.getuser())
        graded = derive(gradebook, assignment)
    write_reports(graded, out)
    waiting = sum(len(each.waiting) for each in graded.standings.values() if each.total is not None)
    print(f"Stored {counted(len(marks), 'mark')}, with {waiting} still to give.")
    print("Only the columns of hand-marked questions were read.")
    print(f"Wrote grades.csv, report.html and feedback/ in {shown(out)}")
