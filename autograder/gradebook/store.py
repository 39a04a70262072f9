"""The gradebook's tables. Each write is one transaction, so a kill leaves it whole."""

import contextlib
import hashlib
import sqlite3
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path

from pydantic import TypeAdapter

from autograder.errors import UserError
from autograder.results import Result, Rubric, Status, printable

FILENAME = "gradebook.sqlite"

# One entry for each schema version. A released entry never changes: append the next.
_MIGRATIONS = [
    """
    CREATE TABLE attempts (
        id INTEGER PRIMARY KEY,
        assignment TEXT NOT NULL,
        student TEXT NOT NULL,
        digest TEXT NOT NULL,
        first_seen TEXT NOT NULL,
        UNIQUE (assignment, student, digest)
    );
    CREATE TABLE contents (digest TEXT PRIMARY KEY, content BLOB NOT NULL);
    CREATE TABLE files (
        attempt INTEGER NOT NULL REFERENCES attempts,
        path TEXT NOT NULL,
        digest TEXT NOT NULL REFERENCES contents,
        PRIMARY KEY (attempt, path)
    );
    CREATE TABLE rubrics (fingerprint TEXT PRIMARY KEY, rubric TEXT NOT NULL);
    CREATE TABLE results (
        id INTEGER PRIMARY KEY,
        attempt INTEGER NOT NULL REFERENCES attempts,
        fingerprint TEXT NOT NULL REFERENCES rubrics,
        graded TEXT NOT NULL,
        status TEXT NOT NULL,
        result TEXT NOT NULL
    );
    CREATE INDEX results_by_attempt ON results (attempt, fingerprint)
    """
]
_RESULT = TypeAdapter(Result)
_RUBRIC = TypeAdapter(Rubric)


class Gradebook:
    """One thread at a time may use it. Other processes wait their turn."""

    def __init__(self, path: Path) -> None:
        path.touch(mode=0o600)  # grades are nobody else's business
        self._db = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
        self.close = self._db.close
        with contextlib.ExitStack() as failing:
            failing.callback(self.close)
            self._migrate(path)
            failing.pop_all()

    def rubric(self, fingerprint: str) -> Rubric | None:
        query = "SELECT rubric FROM rubrics WHERE fingerprint = ?"
        row = self._db.execute(query, [fingerprint]).fetchone()
        return _RUBRIC.validate_json(row[0]) if row else None

    def add_rubric(self, fingerprint: str, rubric: Rubric) -> None:
        text = _RUBRIC.dump_json(rubric).decode()
        self._db.execute("INSERT OR IGNORE INTO rubrics VALUES (?, ?)", [fingerprint, text])

    def result(self, assignment: str, student: str, digest: str, fingerprint: str) -> Result | None:
        """The latest for these files and this fingerprint, unless the grader failed at it."""
        row = self._db.execute(
            """SELECT result FROM results JOIN attempts ON attempts.id = attempt
            WHERE (assignment, student, digest, fingerprint) = (?, ?, ?, ?) AND status != ?
            ORDER BY results.id DESC LIMIT 1""",
            [assignment, student, digest, fingerprint, Status.GRADER_ERROR],
        ).fetchone()
        return _RESULT.validate_json(row[0]) if row else None

    def add_result(
        self,
        attempt: tuple[str, str, str],
        files: Mapping[str, bytes],
        fingerprint: str,
        result: Result,
    ) -> None:
        """`attempt` is the assignment, the student and the files' digest."""
        now = datetime.now(UTC).isoformat(timespec="seconds")
        with self._transaction():
            run = self._db.execute
            run("INSERT OR IGNORE INTO attempts VALUES (NULL, ?, ?, ?, ?)", [*attempt, now])
            query = "SELECT id FROM attempts WHERE (assignment, student, digest) = (?, ?, ?)"
            (key,) = run(query, attempt).fetchone()
            for path, content in files.items():
                digest = hashlib.sha256(content).hexdigest()
                run("INSERT OR IGNORE INTO contents VALUES (?, ?)", [digest, content])
                run("INSERT OR IGNORE INTO files VALUES (?, ?, ?)", [key, printable(path), digest])
            row = key, fingerprint, now, result.status, _RESULT.dump_json(result).decode()
            run("INSERT INTO results VALUES (NULL, ?, ?, ?, ?, ?)", row)

    @contextlib.contextmanager
    def _transaction(self) -> Iterator[None]:
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            yield

    def _migrate(self, path: Path) -> None:
        with self._transaction():
            (version,) = self._db.execute("PRAGMA user_version").fetchone()
            if version > len(_MIGRATIONS):
                raise UserError(f"{path} was written by a newer autograder. Upgrade this one.")
            for reached, script in enumerate(_MIGRATIONS[version:], version + 1):
                for statement in script.split(";"):
                    self._db.execute(statement)
                self._db.execute(f"PRAGMA user_version = {reached}")
