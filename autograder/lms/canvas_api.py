"""One assignment on a Canvas server: its submissions, its grades and its comments."""

import contextlib
import hashlib
import re
import tempfile
import time
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import requests
from canvasapi.exceptions import CanvasException, Forbidden, ResourceDoesNotExist, Unauthorized
from canvasapi.file import File
from canvasapi.group import GroupCategory

from autograder.errors import UserError
from autograder.files import write_whole
from autograder.lms.canvas import ATTEMPT_FOLDER, DUE_DATES, TEST_STUDENT, due_dates_file
from autograder.lms.interface import Column, Roster
from autograder.lms.plan import Change
from autograder.reports.pages import safe_name
from autograder.reports.words import points
from autograder.roster.rows import RosterRow

_JOB_SECONDS = 600


class CanvasAssignment:
    """An assignment as the server held it when this was made or last read back."""

    def __init__(self, course: Any, assignment: Any) -> None:
        self._course, self._assignment = course, assignment
        self._submissions: dict[str, Any] = {}
        self.read_back()

    def read_back(self) -> None:
        include = ["user", "submission_history", "submission_comments"]
        found = self._assignment.get_submissions(include=include)
        self._submissions = {str(each.user_id): each for each in found}

    def download(self, folder: Path) -> tuple[int, list[str]]:
        """Save every attempt's files, named as in Canvas's zip, and each student's deadline.

        Return how many students' work is there, and the attempts that Canvas would not give.
        """
        students, missing = set(), []
        for key, submission in self._submissions.items():
            for attempt in submission.submission_history:
                try:
                    if _save_attempt(submission, attempt, folder):
                        students.add(key)
                except (ResourceDoesNotExist, Forbidden, Unauthorized):
                    missing.append(f"{_name(submission)} ({key}), sent {attempt['submitted_at']}")
        write_whole(folder / DUE_DATES, due_dates_file(self.due_dates()))
        return len(students), missing

    def due_dates(self) -> dict[str, datetime]:
        """Return each student's own deadline, or a later time of work that is not called late."""
        found = {}
        for key, submission in self._submissions.items():
            times = [getattr(submission, "cached_due_date", None)]
            has_deadline = times[0] or getattr(self._assignment, "due_at", None)
            if has_deadline and getattr(submission, "late", None) is False:
                times.append(submission.submitted_at)
            if known := [datetime.fromisoformat(each) for each in times if each]:
                found[key] = max(known)
        return found

    def groups(self) -> list[set[str]]:
        """Return the members of each group, if a grade for one of them goes to them all."""
        category = getattr(self._assignment, "group_category_id", None)
        if not category or self._assignment.grade_group_students_individually:
            return []
        groups = GroupCategory(self._assignment._requester, {"id": category}).get_groups()
        return [{str(user.id) for user in group.get_users()} for group in groups]

    def shows_at_once(self, key: str) -> bool:
        """Whether this student sees a grade or a comment as soon as it arrives."""
        is_posted = getattr(self._submissions[key], "posted_at", None)
        return bool(is_posted) or not getattr(self._assignment, "post_manually", False)

    def gradebook(self) -> tuple[Roster, Column]:
        """Return the class as if it were a gradebook export with one column."""
        assignment = self._assignment
        if not assignment.published or assignment.grading_type in ("pass_fail", "not_graded"):
            raise UserError(f"Publish `{assignment.name}` in Canvas, with its grade in points.")
        people = []
        for key, each in self._submissions.items():
            user = getattr(each, "user", {})
            ids = key, *filter(None, map(user.get, ["sis_user_id", "login_id"]))
            if _name(each) != TEST_STUDENT:
                people.append(RosterRow(_name(each), ids, [self.grade(key)], key))
        column = Column(0, assignment.name, assignment.name, assignment.points_possible)
        due = self.due_dates()
        due_dates = {row: due[row.lms_id] for row in people if row.lms_id in due}
        sent = {row: time for row in people if (time := self.submitted(row.lms_id))}
        return Roster("canvas", people, due_dates=due_dates, sent=sent), column

    def grade(self, key: str) -> str:
        """Return a grade as it was entered, before any deduction of Canvas's."""
        submission = self._submissions.get(key)
        if getattr(submission, "excused", False):
            return "EX"
        return points(getattr(submission, "entered_score", getattr(submission, "score", None)))

    def submitted(self, key: str) -> datetime | None:
        text = self._submissions[key].submitted_at
        return datetime.fromisoformat(text) if text else None

    def deducts_for_lateness(self) -> bool:
        if any(getattr(each, "points_deducted", 0) for each in self._submissions.values()):
            return True
        try:
            return bool(self._course.get_late_policy().late_submission_deduction_enabled)
        except ResourceDoesNotExist:  # the course has never had one
            return False

    def post(self, changes: Iterable[Change]) -> str:
        """Send grades. Return what Canvas said if it failed, which may be after applying some."""
        # No comments here: grades alone can be sent twice without harm.
        if not (grades := {c.row.lms_id: {"posted_grade": self._posted(c.new)} for c in changes}):
            return ""
        try:
            job = self._assignment.submissions_bulk_update(grade_data=grades)
        except (requests.Timeout, requests.ConnectionError):
            return "Canvas did not answer when the grades were sent."
        deadline, pause = time.monotonic() + _JOB_SECONDS, 0.1
        while job.workflow_state not in ("completed", "failed"):
            if time.monotonic() > deadline:
                return "Canvas is still working on the grades."
            time.sleep(pause := min(2 * pause, 5))
            job = job.query()
        return f"Canvas said: {job.message}" if job.workflow_state == "failed" else ""

    def lacking(self, pages: Mapping[RosterRow, bytes]) -> dict[RosterRow, bytes]:
        """Return the feedback pages that are not each student's newest already."""
        return {
            p: page for p, page in pages.items() if _stem(page) not in self._newest_page(p.lms_id)
        }

    def comment(self, key: str, page: bytes) -> None:
        """Attach a page to a comment. A failure shows on reading back, and stops nothing."""
        failures = CanvasException, requests.RequestException, ValueError
        with tempfile.TemporaryDirectory() as folder, contextlib.suppress(*failures):
            (path := Path(folder, f"{_stem(page)}.html")).write_bytes(page)
            self._submissions[key].upload_comment(path)

    def _posted(self, score: str) -> str:
        """Spell a score so that Canvas cannot take it for a grade in its scheme, such as 4.0."""
        if self._assignment.grading_type not in ("letter_grade", "gpa_scale"):
            return score
        return f"{100 * float(score) / self._assignment.points_possible:.10f}%"

    def _newest_page(self, key: str) -> str:
        comments = getattr(self._submissions.get(key), "submission_comments", ())
        names = [file["display_name"] for c in comments for file in c.get("attachments") or ()]
        return str(next((name for name in reversed(names) if name.startswith("feedback-")), ""))


def _save_attempt(submission: Any, attempt: Any, folder: Path) -> bool:
    """Save an attempt's files, and return whether it has any.

    It is all of them or none, since a part would be graded as the whole.
    """
    name = re.sub(r"\W", "", _name(submission).lower()) or "student"
    attachments, contents = attempt.get("attachments") or (), {}
    for facts in attachments:
        when = datetime.fromisoformat(attempt["submitted_at"]).astimezone(UTC)
        own = Path(facts["display_name"].replace("/", "_"))
        filename = safe_name(f"{name}_{submission.user_id}_{facts['id']}_{own.stem}", own.suffix)
        path = folder / when.strftime(ATTEMPT_FOLDER) / filename
        if not path.exists():
            contents[path] = File(submission._requester, facts).get_contents(binary=True)
    for path, content in contents.items():
        write_whole(path, content)
    return bool(attachments)


def _name(submission: Any) -> str:
    user = getattr(submission, "user", {})
    return str(user.get("sortable_name") or user.get("name") or "")


def _stem(page: bytes) -> str:
    return f"feedback-{hashlib.sha256(page).hexdigest()[:10]}"
