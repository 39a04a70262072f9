"""Receipts for what students uploaded, with all that they may know before grades are published."""

from dataclasses import dataclass
from datetime import datetime

from autograder.gradebook.database import RESULT, Database, Key, stamp
from autograder.results import Result


@dataclass(frozen=True)
class Upload:
    key: Key
    number: int  # from 1, for each student and assignment
    filename: str
    received: datetime
    checks: Result | None = None  # of a run that met no hidden test


class Uploads:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, upload: Upload) -> None:
        row = *upload.key, upload.number, upload.filename, stamp(upload.received)
        self._db.run("INSERT INTO uploads VALUES (?, ?, ?, ?, ?, ?, NULL)", row)

    def add_checks(self, upload: Upload, checks: Result) -> None:
        self._db.run(
            "UPDATE uploads SET checks = ? WHERE (assignment, student, number) = (?, ?, ?)",
            [RESULT.dump_json(checks).decode(), *upload.key[:2], upload.number],
        )

    def of(self, assignment: str, student: str) -> list[Upload]:
        """Oldest first."""
        rows = self._db.run(
            """SELECT digest, number, filename, received, checks FROM uploads
            WHERE (assignment, student) = (?, ?) ORDER BY number""",
            [assignment, student],
        )
        return [
            Upload(
                (assignment, student, digest),
                number,
                filename,
                datetime.fromisoformat(received),
                RESULT.validate_json(checks) if checks else None,
            )
            for digest, number, filename, received, checks in rows
        ]

    def unchecked(self, assignment: str) -> list[str]:
        """The students who have one."""
        query = "SELECT DISTINCT student FROM uploads WHERE assignment = ? AND checks IS NULL"
        return [student for (student,) in self._db.run(query, [assignment])]
