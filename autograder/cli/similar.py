"""`similar`: write the page and the table, and print the first pairs."""

from pathlib import Path

from autograder.cli.terminal import shown
from autograder.course.assignment import Assignment
from autograder.files import write_whole
from autograder.gradebook.book import open_book
from autograder.lms.systems import READERS
from autograder.reports.similar import SimilarityReport
from autograder.results import printable

_MAX_PRINTED = 5


def write_similar(assignment: Assignment, earlier: list[Path], out: Path | None) -> None:
    with open_book(assignment) as book:
        book.require_work()
        report = SimilarityReport.of(book.grades(), earlier, READERS)
    out = out or assignment.results
    write_whole(out / "similar.html", report.html())
    write_whole(out / "similar.csv", report.csv())
    pairs = report.comparison.pairs[:_MAX_PRINTED]
    print(report.scope, "Most alike:" if pairs else "No two are unusually alike.")
    for pair in pairs:
        line = f"  {pair.score:.2f}  {pair.a.label} and {pair.b.label}. {report.summary(pair)}."
        print(printable(line))
    print(f"Wrote similar.html and similar.csv in {shown(out)}")
