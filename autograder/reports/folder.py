"""The folder that `grade` leaves."""

from pathlib import Path

from autograder.files import write_whole
from autograder.gradebook.standing import ClassResults
from autograder.reports import pages, table


def has_page(out: Path, student: str) -> bool:
    return _page(out, student).exists()


def write_reports(graded: ClassResults, out: Path) -> None:
    for student in graded.standings:
        write_whole(_page(out, student), pages.feedback(graded, student))
    write_whole(out / "report.html", pages.class_report(graded))
    write_whole(out / "grades.csv", table.grades_csv(graded))


def _page(out: Path, student: str) -> Path:
    return out / "feedback" / pages.feedback_name(student)
