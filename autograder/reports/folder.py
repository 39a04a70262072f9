"""Writes the folder that `grade` leaves: grades.csv, the class report and each student's page."""

import contextlib
import hashlib
import os
import re
from dataclasses import replace
from pathlib import Path

from autograder.files import write_whole
from autograder.gradebook.class_grades import ClassGrades
from autograder.gradebook.derive import NO_TESTS
from autograder.grading.cache_keys import AssignmentHasher, environment_hash
from autograder.reports import pages, table

_STAMP = re.compile(rb"\n<!-- [\da-f]{32} -->\n")
_STAMP_BYTES = 43


def write_reports(graded: ClassGrades, out: Path) -> None:
    """A student's page ends with a hash of what it was made from, and stays if that still fits."""
    tests = AssignmentHasher(graded.assignment).hash(())
    common = hashlib.sha256(repr((environment_hash(), tests, graded.title)).encode())
    folder, written = out / "feedback", set()
    for student, grade in graded.grades.items():
        (digest := common.copy()).update(repr(replace(grade, scheme=NO_TESTS)).encode())
        stamp = f"\n<!-- {digest.hexdigest()[:32]} -->\n".encode()
        written.add(path := folder / pages.feedback_name(student))
        if _ending(path) != stamp:
            write_whole(path, pages.feedback(graded, grade) + stamp)
    for path in set(folder.glob("*.html")) - written:
        if _STAMP.fullmatch(_ending(path)):  # ours, for a grade that has been undone or merged
            path.unlink(missing_ok=True)
    write_whole(out / "report.html", pages.class_report(graded))
    write_whole(out / "grades.csv", table.grades_csv(graded))


def _ending(path: Path) -> bytes:
    with contextlib.suppress(OSError), path.open("rb") as file:
        file.seek(-_STAMP_BYTES, os.SEEK_END)
        return file.read()
    return b""
