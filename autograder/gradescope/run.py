"""Grades Gradescope's one submission: `python -m autograder.gradescope.run`, in /autograder."""

import contextlib
import json
import sys
from pathlib import Path
from typing import Any

from autograder.course.locate import locate
from autograder.files import write_whole
from autograder.gradescope import results
from autograder.grading.local import Job, LocalBackend
from autograder.results import printable
from autograder.submissions import archives, selection
from autograder.submissions.discovery import RawSubmission
from autograder.submissions.source import SubmissionSource


def grade(home: Path) -> dict[str, Any]:
    with contextlib.chdir(home / "source" / "course"):
        assignment = locate(Path("argument").read_text(encoding="utf-8"))
    entries = tuple(archives.folder_entries(home / "submission"))
    try:
        files = selection.unpack(RawSubmission("", entries, SubmissionSource()))
        work = selection.choose(files, assignment.signature)
    except archives.Unusable as flaw:
        return results.without_score(printable(str(flaw)), is_ours=False)
    with contextlib.closing(
        LocalBackend(Job(assignment, (home,), fallback="other user"))
    ) as judges:
        rubric, public, result = (
            judges.rubric(),
            judges.grade(work, purpose="check"),
            judges.grade(work),
        )
    if result.score() is None:
        sys.exit(result.reason)  # for staff alone; the results that the script wrote first stand
    # Feedback is the point of pytest tests, so unlike otter's it is shown once grades are.
    settings = {"show_hidden": assignment.tests.is_dir()} | assignment.master.grading
    return results.with_score(rubric, result, public, settings)


if __name__ == "__main__":
    report = json.dumps(grade(Path.cwd()), allow_nan=False)
    write_whole(Path("results", "results.json"), report.encode())
