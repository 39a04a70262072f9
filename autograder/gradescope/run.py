"""Grades Gradescope's one submission: `python -m autograder.gradescope.run`, in /autograder."""

import contextlib
import json
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from typing import Any

from autograder.course.locate import locate
from autograder.files import write_whole
from autograder.gradebook.book import AssignmentBook
from autograder.gradebook.store import FILENAME, Gradebook
from autograder.gradescope import results
from autograder.grading import intake
from autograder.grading.local import LocalBackend
from autograder.grading.service import GradingService
from autograder.judge.job import Job
from autograder.results import Status
from autograder.submissions import archives
from autograder.submissions.discovery import RawSubmission
from autograder.submissions.source import SubmissionSource


def grade(home: Path) -> dict[str, Any]:
    """Gradescope keeps the grades, so the gradebook lasts for this one submission."""
    with contextlib.chdir(home / "source" / "course"):
        assignment = locate(Path("argument").read_text(encoding="utf-8"))
    entries = tuple(archives.folder_entries(home / "submission"))
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        book = AssignmentBook(
            stack.enter_context(closing(Gradebook(folder / FILENAME))), assignment
        )
        private = [home / name for name in ("source", "submission", "results")]
        backend = LocalBackend(Job(assignment, (*private, folder)))
        service = stack.enter_context(closing(GradingService(book, backend, confined=True)))
        stored = intake.store_files(book, [RawSubmission("student", entries, SubmissionSource())])
        intake.record_batch(book, stored, "the submission", "Gradescope")
        service.drain()
        (graded,) = book.grades().grades.values()
        assert graded.result
        if graded.result.status is Status.GRADER_ERROR:
            sys.exit(graded.result.reason)  # for staff alone; the results written first stand
        if graded.total is None:
            return results.without_score(graded.result.reason, is_ours=False)
        public = service.try_out(stored[0].submission, "check")
    # Feedback is the point of pytest tests, so unlike otter's it is shown once grades are.
    settings = {"show_hidden": assignment.tests.is_dir()} | assignment.master.grading
    return results.with_score(graded.scheme, graded.result, public, settings)


if __name__ == "__main__":
    report = json.dumps(grade(Path.cwd()), allow_nan=False)
    write_whole(Path("results", "results.json"), report.encode())
