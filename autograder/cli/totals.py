"""`totals`: one table of students by assignments, with the course total."""

import contextlib
import statistics
from datetime import UTC, datetime
from pathlib import Path

from autograder.cli.terminal import say, shown
from autograder.course.assignment import Course
from autograder.errors import UserError
from autograder.files import write_whole
from autograder.gradebook.book import AssignmentBook
from autograder.gradebook.store import FILENAME, Gradebook
from autograder.gradebook.totals import class_totals
from autograder.lms import summary
from autograder.reports import table, words
from autograder.reports.totals import totals_table

_FORMATS = {".csv": table.as_csv, ".xlsx": table.as_xlsx}


def write_totals(course: Course, out: Path | None) -> None:
    path = out or course.root / "results" / "totals.csv"
    path = path / "totals.csv" if path.is_dir() else path
    if not (encode := _FORMATS.get(path.suffix.lower())):
        raise UserError(f"{path.name} must end in .csv or .xlsx.")
    with contextlib.closing(Gradebook(course.root / FILENAME)) as gradebook:
        known = gradebook.assignments.names()
        books = [
            AssignmentBook(gradebook, course.assignment(n)) for n in course.names if n in known
        ]
        totals = class_totals(books, course.settings, datetime.now(UTC))
        for book in books:
            say(summary.changes_after(book, book.opened_after, heading=f"Changed in {book.name}"))
    if not totals:
        raise UserError("Nobody has been graded yet. Run `autograder grade` first.")
    write_whole(path, encode(totals_table(totals, course.names)))
    percents = [each.percent for each in totals if each.percent is not None]
    median = f", median {words.points(round(statistics.median(percents), 2))}%" if percents else ""
    print(f"{words.counted(len(totals), 'student')}{median}.")
    if unfinished := sum(bool(each.unfinished) for each in totals):
        print(f"{unfinished} of the totals are not final. The `remarks` column says why.")
    print("Wrote", shown(path))
