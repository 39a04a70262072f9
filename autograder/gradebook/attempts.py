"""An attempt is a submission that was handed in. An upload to the app also has a receipt."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from pydantic import TypeAdapter

from autograder.gradebook.database import Database, among, id_list, stamp
from autograder.gradebook.submissions import RESULT
from autograder.results import Result
from autograder.submissions.source import SubmissionSource

_SOURCE = TypeAdapter(SubmissionSource)
_parse_source = functools.lru_cache(10_000)(_SOURCE.validate_json)
_COLUMNS = "attempts.id, event, attempts.sender, submission, received, source"
_LIVE = "attempts JOIN events ON events.id = event AND NOT is_undone"


@dataclass(frozen=True)
class Attempt:
    id: int
    event: int
    sender: int  # an identity
    submission: int
    received: datetime  # by the gradebook
    source: SubmissionSource


@dataclass(frozen=True)
class Upload:
    attempt: Attempt
    filename: str
    checks: Result | None  # from a run that met no hidden test


class Attempts:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, event: int, sender: int, submission: int, source: SubmissionSource) -> int:
        return self._db.insert(
            "attempts",
            event=event,
            sender=sender,
            submission=submission,
            received=stamp(),
            source=_SOURCE.dump_json(source).decode(),
        )

    def sent_by(self, senders: Iterable[int]) -> list[Attempt]:
        """Return those that have not been undone, in the order that they came."""
        query = f"SELECT {_COLUMNS} FROM {_LIVE} WHERE {among('sender', 1)} ORDER BY attempts.id"
        return [_attempt(*row) for row in self._db.run(query, [id_list(senders)])]

    def submission_of(self, attempt: int) -> int:
        return int(self._db.value("SELECT submission FROM attempts WHERE id = ?", [attempt]))

    def senders_of(self, submission: int) -> list[int]:
        query = """SELECT identities.id FROM submissions JOIN identities USING (assignment, sender)
            WHERE submissions.id = ?"""
        return [sender for (sender,) in self._db.run(query, [submission])]

    def add_upload(self, attempt: int, filename: str) -> None:
        self._db.insert("uploads", attempt=attempt, filename=filename)

    def set_checks(self, attempt: int, checks: Result) -> None:
        text = RESULT.dump_json(checks).decode()
        self._db.run("UPDATE uploads SET checks = ? WHERE attempt = ?", [text, attempt])

    def uploads(self, senders: Iterable[int]) -> list[Upload]:
        """Return theirs, oldest first."""
        rows = self._db.run(
            f"""SELECT {_COLUMNS}, filename, checks FROM attempts JOIN uploads ON attempt = id
            WHERE {among("sender", 1)} ORDER BY id""",
            [id_list(senders)],
        )
        return [
            Upload(_attempt(*row), filename, RESULT.validate_json(checks) if checks else None)
            for *row, filename, checks in rows
        ]

    def senders_with_unchecked_uploads(self, assignment: str) -> list[int]:
        query = """SELECT DISTINCT attempts.sender FROM uploads
            JOIN attempts ON attempts.id = attempt JOIN submissions ON submissions.id = submission
            WHERE assignment = ? AND checks IS NULL"""
        return [sender for (sender,) in self._db.run(query, [assignment])]


def _attempt(
    number: int, event: int, sender: int, submission: int, received: str, source: str
) -> Attempt:
    time = datetime.fromisoformat(received)
    return Attempt(number, event, sender, submission, time, _parse_source(source))
