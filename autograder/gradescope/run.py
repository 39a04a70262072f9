"""Grades Gradescope's one submission: `python -m autograder.gradescope.run`, in /autograder.

Gradescope gives 0 to a run that passes its timeout, so `run_autograder` ends this one sooner.
results.json is rewritten after each step, and is right whenever that comes. The first steps have
short time limits, so that an endless loop cannot use up the time before other questions are tested.
"""

import contextlib
import json
import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from autograder.course.locate import locate
from autograder.errors import GraderError, UserError
from autograder.files import write_whole
from autograder.gradebook.book import AssignmentBook
from autograder.gradebook.grade import Grade
from autograder.gradebook.store import FILENAME, Gradebook
from autograder.gradescope import results
from autograder.gradescope.metadata import submission_source
from autograder.gradescope.prepare import course_python
from autograder.grading import intake
from autograder.grading.local import LocalBackend
from autograder.grading.service import GradingService
from autograder.judge.job import Job
from autograder.results import Status
from autograder.submissions import archives
from autograder.submissions.discovery import RawSubmission

_METADATA = "submission_metadata.json"  # which also holds an earlier run's hidden results
_SPARE_SECONDS = 2  # in the first steps, beyond twice what the solution needs


def main() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("The time for grading ran out."))
    home = Path.cwd()
    with _service(home) as service:
        entries = tuple(archives.folder_entries(home / "submission"))
        source = submission_source(home / _METADATA)
        stored = intake.store_files(service.book, [RawSubmission("student", entries, source)])
        intake.record_batch(service.book, stored, "the submission", "Gradescope")
        for report in _reports(service, stored[0].submission):
            content = json.dumps(report, allow_nan=False).encode()
            write_whole(home / "results" / "results.json", content)


@contextlib.contextmanager
def _service(home: Path) -> Iterator[GradingService]:
    """Gradescope keeps the grades, so the gradebook lasts for this one submission."""
    with contextlib.chdir(home / "source" / "course"):
        assignment = locate(Path("argument").read_text(encoding="utf-8"))
    assignment = replace(assignment, python=course_python(home))
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Gradebook(Path(folder, FILENAME))) as gradebook,
    ):
        private = [home / name for name in ("source", "submission", _METADATA, "results")]
        backend = LocalBackend(Job(assignment, (*private, Path(folder))))
        book = AssignmentBook(gradebook, assignment)
        with closing(GradingService(book, backend, confined=True)) as service:
            yield service


def _reports(service: GradingService, submission: int) -> Iterator[dict[str, Any]]:
    """Yield what results.json should hold after each step."""
    book, scheme = service.book, service.prepare().scheme
    report = partial(results.with_score, book.assignment)
    public, is_final = None, False
    if _has_notebook(book, submission):
        quick = service.try_out(submission, "grade", _SPARE_SECONDS)
        if quick.score() is not None:
            grade = replace(_grade(book), scheme=scheme, result=quick)
            is_final = quick.status is Status.GRADED and not any(v.failure for v in quick.verdicts)
            yield report(grade, public, is_final=is_final)
            public = service.try_out(submission, "check", _SPARE_SECONDS)
            yield report(grade, public, is_final=is_final)

    if not is_final:  # more time could earn more
        service.drain()
        grade = _grade(book)
        assert grade.result
        if grade.result.status is Status.GRADER_ERROR:
            sys.exit(grade.result.reason)  # for staff alone; the results written so far stand
        if grade.total is None:
            yield results.without_score(grade.result.reason, is_ours=False)
            return
        yield report(grade, public)
    if not public or public.status is not Status.GRADED:
        yield report(grade, service.try_out(submission, "check"))


def _has_notebook(book: AssignmentBook, submission: int) -> bool:
    is_refused = book.gradebook.submissions.flaw(submission)
    return not is_refused and bool(book.reader.submission(submission).notebook.cells)


def _grade(book: AssignmentBook) -> Grade:
    (grade,) = book.grades().grades.values()
    if book.policy.slip_days:  # how many are left depends on assignments that are not here
        return replace(grade, lateness=replace(grade.lateness, percent=0, slip_days=0))
    return grade


if __name__ == "__main__":
    try:
        main()
    except (UserError, GraderError) as error:
        sys.exit(str(error))
