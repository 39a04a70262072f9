"""Attempts, their files and their results."""

import functools
import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from pydantic import TypeAdapter

from autograder.gradebook.accounts import Accounts
from autograder.gradebook.database import RESULT, Database, stamp
from autograder.gradebook.database import Key as Key
from autograder.gradebook.decisions import Decisions
from autograder.gradebook.uploads import Uploads
from autograder.results import PointScheme, Result, Status, printable
from autograder.submissions.source import SubmissionSource

FILENAME = "gradebook.sqlite"

_RUBRIC = TypeAdapter(PointScheme)
_ORIGIN = TypeAdapter(SubmissionSource)
_ATTEMPT_ID = "SELECT id FROM attempts WHERE (assignment, student, digest) = (?, ?, ?)"
_LATEST_RESULT = """FROM results WHERE (attempt, results.fingerprint) = (a.id, a.fingerprint)
    ORDER BY results.id DESC LIMIT 1"""
_CACHED = 10_000


@dataclass(frozen=True)
class Attempt:
    key: Key
    origin: SubmissionSource
    first_seen: datetime
    seen: datetime  # when it was last handed in
    edition: str | None  # of the assignment when it was graded, if it has been
    result: int | None  # for `Gradebook.numbered_result`


class Gradebook:
    def __init__(self, path: Path) -> None:
        self.db = db = Database(path)
        self.close = db.close
        self.decisions, self.accounts, self.uploads = Decisions(db), Accounts(db), Uploads(db)
        # A stored result never changes, and much of a class has the same one.
        self._parse = functools.lru_cache(100)(RESULT.validate_json)
        self.numbered_result = functools.lru_cache(_CACHED)(self._numbered_result)

    def rubric(self, fingerprint: str) -> PointScheme | None:
        text = self.db.value("SELECT rubric FROM rubrics WHERE fingerprint = ?", [fingerprint])
        return _RUBRIC.validate_json(text) if text else None

    def add_rubric(self, fingerprint: str, rubric: PointScheme) -> None:
        text = _RUBRIC.dump_json(rubric).decode()
        self.db.run("INSERT OR IGNORE INTO rubrics VALUES (?, ?)", [fingerprint, text])

    def result(self, assignment: str, student: str, digest: str, fingerprint: str) -> Result | None:
        """The latest for these files and this fingerprint, unless the grader failed at it."""
        number = self.db.value(
            """SELECT max(results.id) FROM results JOIN attempts ON attempts.id = attempt
            WHERE (assignment, student, digest, results.fingerprint) = (?, ?, ?, ?)
            AND status != ?""",
            [assignment, student, digest, fingerprint, Status.GRADER_ERROR],
        )
        return self.numbered_result(number) if number else None

    def _numbered_result(self, number: int) -> Result:
        return self._parse(self.db.value("SELECT result FROM results WHERE id = ?", [number]))

    def add_attempt(self, attempt: Key, files: Mapping[str, bytes]) -> int:
        run = self.db.run
        with self.db.transaction():
            if number := self.db.value(_ATTEMPT_ID, attempt):
                return int(number)
            run(
                "INSERT INTO attempts (assignment, student, digest, first_seen) VALUES (?,?,?,?)",
                [*attempt, stamp()],
            )
            number = self.db.value(_ATTEMPT_ID, attempt)
            for path, content in files.items():
                digest = hashlib.sha256(content).hexdigest()
                run("INSERT OR IGNORE INTO contents VALUES (?, ?)", [digest, content])
                run("INSERT OR IGNORE INTO files VALUES (?,?,?)", [number, printable(path), digest])
            return int(number)

    def add_result(
        self, attempt: Key, files: Mapping[str, bytes], fingerprint: str, result: Result
    ) -> None:
        row = fingerprint, stamp(), result.status, RESULT.dump_json(result).decode()
        with self.db.transaction():
            number = self.add_attempt(attempt, files)
            self.db.run("INSERT INTO results VALUES (NULL, ?, ?, ?, ?, ?)", [number, *row])

    def hand_in(self, delivered: Iterable[tuple[Key, SubmissionSource]]) -> None:
        """From now on these attempts can count, even before they have a result."""
        now = stamp()
        with self.db.transaction():
            for key, origin in delivered:
                number, text = self.db.value(_ATTEMPT_ID, key), _ORIGIN.dump_json(origin).decode()
                self.db.run("UPDATE attempts SET last_seen = ? WHERE id = ?", [now, number])
                row = number, str(origin.time or ""), text
                self.db.run("INSERT OR REPLACE INTO origins VALUES (?, ?, ?)", row)

    def finish_run(
        self,
        delivered: list[tuple[Key, SubmissionSource]],
        regraded: list[Key],
        fingerprint: str,
        edition: str,
    ) -> None:
        """Make these attempts' results the ones that count, all at once.

        `edition` is the fingerprint less the command's options. Results of one edition belong
        in one gradebook column, even if somebody was given a longer time limit.
        """
        with self.db.transaction():
            self.hand_in(delivered)
            for key in (*(key for key, _ in delivered), *regraded):
                self.db.run(
                    f"UPDATE attempts SET fingerprint = ?, edition = ? WHERE id = ({_ATTEMPT_ID})",
                    [fingerprint, edition, *key],
                )

    def last_run(self, assignment: str) -> tuple[PointScheme, str] | None:
        """Its rubric and edition."""
        rows = self.db.run(
            """SELECT fingerprint, edition FROM attempts
            WHERE assignment = ? AND fingerprint NOT NULL ORDER BY last_seen DESC LIMIT 1""",
            [assignment],
        )
        rubric = self.rubric(rows[0][0]) if rows else None
        return (rubric, rows[0][1]) if rubric else None

    def attempts(self, assignment: str, student: str | None = None) -> list[Attempt]:
        """By student. Files that came with a time and also without one are listed with it."""
        rows = self.db.run(
            f"""SELECT student, digest, origin, first_seen, last_seen, edition,
                (SELECT id {_LATEST_RESULT})
            FROM attempts AS a JOIN origins ON attempt = a.id
            WHERE assignment = ? AND student = coalesce(?, student)
            AND (time != '' OR (SELECT count(*) FROM origins WHERE attempt = a.id) = 1)
            ORDER BY student""",
            [assignment, student],
        )
        moment = datetime.fromisoformat
        return [
            Attempt((assignment, who, digest), _origin(origin), moment(first), moment(last), *rest)
            for who, digest, origin, first, last, *rest in rows
        ]

    def ungraded(self, assignment: str, edition: str, *, or_failed: bool = False) -> list[Key]:
        """Handed in, with no result of this edition. The newest come first."""
        return self.db.run(
            f"""SELECT assignment, student, digest FROM attempts AS a
            WHERE assignment = ? AND last_seen NOT NULL
            AND (edition IS NOT ? OR (? AND (SELECT status {_LATEST_RESULT}) = ?))
            ORDER BY last_seen DESC""",
            [assignment, edition, or_failed, Status.GRADER_ERROR],
        )

    def files(self, attempt: Key) -> dict[str, bytes]:
        query = "SELECT path, content FROM files JOIN contents USING (digest) WHERE attempt ="
        return dict(self.db.run(f"{query} ({_ATTEMPT_ID})", attempt))


@functools.lru_cache(_CACHED)
def _origin(text: str) -> SubmissionSource:
    return _ORIGIN.validate_json(text)
