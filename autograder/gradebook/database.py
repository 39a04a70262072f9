"""One SQLite file. Each write is one transaction, on disk when it returns, so a kill loses none."""

import contextlib
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from autograder.errors import UserError
from autograder.gradebook.schema import MIGRATIONS
from autograder.results import Result

Key = tuple[str, str, str]  # of an attempt: the assignment, the student and the files' digest
RESULT = TypeAdapter(Result)  # to and from a column of JSON


class Database:
    """Any number of threads and processes may use it. They take turns."""

    def __init__(self, path: Path) -> None:
        path.touch(mode=0o600)  # grades are nobody else's business
        self.lock = threading.RLock()
        self._db = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
        with contextlib.ExitStack() as failing:
            failing.callback(self.close)
            self.run("PRAGMA synchronous = EXTRA")  # or a power cut could undo the last commit
            if self.value("PRAGMA user_version") != len(MIGRATIONS):
                self._migrate(path)
            failing.pop_all()

    def close(self) -> None:
        with self.lock:
            self._db.close()

    def run(self, statement: str, values: Sequence[object] = ()) -> list[Any]:
        with self.lock:
            return self._db.execute(statement, values).fetchall()

    def value(self, query: str, values: Sequence[object] = ()) -> Any:
        """Of the first row's first column, or None."""
        return next((row[0] for row in self.run(query, values)), None)

    @property
    def revision(self) -> tuple[int, int]:
        """Changes whenever this process or another has written."""
        with self.lock:
            return self._db.total_changes, self.value("PRAGMA data_version")

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """One inside another is part of it."""
        with self.lock, contextlib.ExitStack() as stack:
            if not self._db.in_transaction:
                self.run("BEGIN IMMEDIATE")
                stack.enter_context(self._db)
            yield

    def _migrate(self, path: Path) -> None:
        with self.transaction():
            version = self.value("PRAGMA user_version")
            if version > len(MIGRATIONS):
                raise UserError(f"{path} was written by a newer autograder. Upgrade this one.")
            for reached, script in enumerate(MIGRATIONS[version:], version + 1):
                for statement in script.split(";"):
                    self.run(statement)
                self.run(f"PRAGMA user_version = {reached}")


def stamp(time: datetime | None = None) -> str:
    """That time or this moment, as text that sorts."""
    return (time or datetime.now(UTC)).astimezone(UTC).isoformat(timespec="microseconds")
