"""The gradebook's tables. Each write is one transaction, so a kill leaves it whole."""

import contextlib
import functools
import hashlib
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from pydantic import TypeAdapter

from autograder.errors import UserError
from autograder.results import Result, Rubric, Status, printable
from autograder.submissions.origin import Origin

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
        last_seen TEXT,  -- these three are set by each run of `grade` that finishes
        fingerprint TEXT REFERENCES rubrics,
        edition TEXT,
        UNIQUE (assignment, student, digest)
    );
    CREATE TABLE origins (
        attempt INTEGER NOT NULL REFERENCES attempts,
        time TEXT NOT NULL,
        origin TEXT NOT NULL,
        PRIMARY KEY (attempt, time)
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
    CREATE INDEX results_by_attempt ON results (attempt, fingerprint);
    CREATE TABLE marks (
        id INTEGER PRIMARY KEY,
        attempt INTEGER NOT NULL REFERENCES attempts,
        question TEXT NOT NULL,
        points REAL NOT NULL,
        comment TEXT NOT NULL,
        marker TEXT NOT NULL,
        marked TEXT NOT NULL
    )
    """
]
_RESULT = TypeAdapter(Result)
_RUBRIC = TypeAdapter(Rubric)
_ORIGIN = TypeAdapter(Origin)
_ATTEMPT_ID = "SELECT id FROM attempts WHERE (assignment, student, digest) = (?, ?, ?)"

Key = tuple[str, str, str]  # of an attempt: the assignment, the student and the files' digest


@dataclass(frozen=True)
class Mark:
    points: float
    comment: str = ""


@dataclass(frozen=True)
class Attempt:
    key: Key
    origin: Origin
    first_seen: datetime
    seen: datetime  # when `grade` was last given it
    result: Result | None  # None if the assignment has changed since it was graded
    marks: Mapping[str, Mark]  # the newest for each question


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
            WHERE (assignment, student, digest, results.fingerprint) = (?, ?, ?, ?)
            AND status != ? ORDER BY results.id DESC LIMIT 1""",
            [assignment, student, digest, fingerprint, Status.GRADER_ERROR],
        ).fetchone()
        return _RESULT.validate_json(row[0]) if row else None

    def add_result(
        self, attempt: Key, files: Mapping[str, bytes], fingerprint: str, result: Result
    ) -> None:
        now = _now()
        with self._transaction():
            run = self._db.execute
            run(
                """INSERT OR IGNORE INTO attempts (assignment, student, digest, first_seen)
                VALUES (?, ?, ?, ?)""",
                [*attempt, now],
            )
            (key,) = run(_ATTEMPT_ID, attempt).fetchone()
            for path, content in files.items():
                digest = hashlib.sha256(content).hexdigest()
                run("INSERT OR IGNORE INTO contents VALUES (?, ?)", [digest, content])
                run("INSERT OR IGNORE INTO files VALUES (?, ?, ?)", [key, printable(path), digest])
            row = key, fingerprint, now, result.status, _RESULT.dump_json(result).decode()
            run("INSERT INTO results VALUES (NULL, ?, ?, ?, ?, ?)", row)

    def finish_run(
        self,
        delivered: list[tuple[Key, Origin]],
        regraded: list[Key],
        fingerprint: str,
        edition: str,
    ) -> None:
        """Make these attempts' results the ones that count, all at once.

        `edition` is the fingerprint less the command's options. Results of one edition belong
        in one gradebook column, even if somebody was given a longer time limit.
        """
        now, keys = _now(), [key for key, _ in delivered]
        with self._transaction():
            run = self._db.executemany
            run(
                f"UPDATE attempts SET fingerprint = ?, edition = ? WHERE id = ({_ATTEMPT_ID})",
                [(fingerprint, edition, *key) for key in (*keys, *regraded)],
            )
            run(
                f"UPDATE attempts SET last_seen = ? WHERE id = ({_ATTEMPT_ID})",
                [(now, *key) for key in keys],
            )
            run(
                f"INSERT OR REPLACE INTO origins VALUES (({_ATTEMPT_ID}), ?, ?)",
                [(*key, str(o.time or ""), _ORIGIN.dump_json(o).decode()) for key, o in delivered],
            )

    def last_run(self, assignment: str) -> tuple[Rubric, str] | None:
        """Its rubric and edition."""
        row = self._db.execute(
            """SELECT rubric, edition FROM attempts JOIN rubrics USING (fingerprint)
            WHERE assignment = ? ORDER BY last_seen DESC LIMIT 1""",
            [assignment],
        ).fetchone()
        return (_RUBRIC.validate_json(row[0]), row[1]) if row else None

    def attempts(self, assignment: str, edition: str) -> list[Attempt]:
        """By student. Files that came with a time and also without one are listed with it."""
        marks = self._marks(assignment)
        parse = functools.cache(_RESULT.validate_json)  # much of a class has the same result
        rows = self._db.execute(
            """SELECT id, student, digest, origin, first_seen, last_seen, (
                SELECT result FROM results
                WHERE (attempt, results.fingerprint, edition) = (a.id, a.fingerprint, ?)
                ORDER BY results.id DESC LIMIT 1
            ) FROM attempts AS a JOIN origins ON attempt = a.id
            WHERE assignment = ?
            AND (time != '' OR (SELECT count(*) FROM origins WHERE attempt = a.id) = 1)
            ORDER BY student""",
            [edition, assignment],
        )
        return [
            Attempt(
                (assignment, student, digest),
                _ORIGIN.validate_json(origin),
                datetime.fromisoformat(first_seen),
                datetime.fromisoformat(seen),
                parse(result) if result else None,
                marks.get(number, {}),
            )
            for number, student, digest, origin, first_seen, seen, result in rows
        ]

    def files(self, attempt: Key) -> dict[str, bytes]:
        query = "SELECT path, content FROM files JOIN contents USING (digest) WHERE attempt ="
        return dict(self._db.execute(f"{query} ({_ATTEMPT_ID})", attempt))

    def add_marks(self, marks: Iterable[tuple[Key, str, Mark]], marker: str) -> None:
        """Each is for an attempt and a question. Earlier marks stay on record."""
        rows = [(*key, question, m.points, m.comment, marker, _now()) for key, question, m in marks]
        with self._transaction():
            query = f"INSERT INTO marks VALUES (NULL, ({_ATTEMPT_ID}), ?, ?, ?, ?, ?)"
            self._db.executemany(query, rows)

    def _marks(self, assignment: str) -> dict[int, dict[str, Mark]]:
        marks: dict[int, dict[str, Mark]] = defaultdict(dict)
        for attempt, question, points, comment in self._db.execute(
            """SELECT attempt, question, points, comment FROM marks
            JOIN attempts ON attempts.id = attempt WHERE assignment = ? ORDER BY marks.id""",
            [assignment],
        ):
            marks[attempt][question] = Mark(points, comment)
        return marks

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


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")
