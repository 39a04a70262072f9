"""The folder that `grade` leaves."""

import contextlib
import hashlib
import os
from dataclasses import replace
from pathlib import Path

from autograder.files import files_under, write_whole
from autograder.gradebook.standing import ClassResults
from autograder.grading.cache_keys import fingerprint
from autograder.grading.local import Job
from autograder.reports import pages, table
from autograder.results import PointScheme


def has_page(out: Path, student: str) -> bool:
    return _page(out, student).exists()


def write_reports(graded: ClassResults, out: Path) -> None:
    """A student's page ends with a digest of what it was made from, and stays if that fits."""
    templates = [path.read_bytes() for path in files_under(Path(__file__).with_name("templates"))]
    version = fingerprint(Job(graded.shelf.assignment)), graded.title, graded.rubric, templates
    common = hashlib.sha256(repr(version).encode())
    for student, standing in graded.standings.items():
        own = replace(standing, rubric=PointScheme(()), known_until=standing.first_seen)
        (digest := common.copy()).update(repr(own).encode())
        ending = f"\n<!-- {digest.hexdigest()[:32]} -->\n".encode()
        if not _ends_with(path := _page(out, student), ending):
            write_whole(path, pages.feedback(graded, student) + ending)
    write_whole(out / "report.html", pages.class_report(graded))
    write_whole(out / "grades.csv", table.grades_csv(graded))


def _page(out: Path, student: str) -> Path:
    return out / "feedback" / pages.feedback_name(student)


def _ends_with(path: Path, ending: bytes) -> bool:
    with contextlib.suppress(OSError), path.open("rb") as file:
        file.seek(-len(ending), os.SEEK_END)
        return file.read() == ending
    return False
