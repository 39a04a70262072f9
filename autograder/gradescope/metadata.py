"""submission_metadata.json: who sent the submission, when, and when it was due."""

from datetime import datetime
from pathlib import Path

from pydantic import BaseModel

from autograder.submissions.source import SubmissionSource


class _Dates(BaseModel):
    due_date: datetime | None = None  # `late_due_date` is only when uploads close


class _User(BaseModel, coerce_numbers_to_str=True):
    name: str | None = None
    email: str | None = None
    sid: str | None = None
    assignment: _Dates | None = None  # this student's own dates, with any extension


class _Metadata(BaseModel):
    created_at: datetime | None = None
    assignment: _Dates | None = None
    users: list[_User] = []  # several for a group, and none when staff test the autograder


def submission_source(path: Path) -> SubmissionSource:
    """Read the file, which an image that is run by hand lacks. A group has its latest deadline."""
    found = _Metadata.model_validate_json(path.read_bytes()) if path.exists() else _Metadata()
    ids = tuple(each for user in found.users for each in (user.email, user.sid) if each)
    name = next((user.name for user in found.users if user.name), "")
    dates = found.assignment, *(user.assignment for user in found.users)
    due = max((each.due_date for each in dates if each and each.due_date), default=None)
    return SubmissionSource("gradescope", ids, name, found.created_at, due=due)
