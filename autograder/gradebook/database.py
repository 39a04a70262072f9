"""One SQLite file. Each write is one transaction, on disk when it returns, so a kill loses none."""

import contextlib
import json
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any


class Database:
    """Any number of threads and processes may use it. They take turns."""

    def __init__(self, path: Path) -> None:
        path.touch(mode=0o600)  # grades are nobody else's business
        self.path = path
        self.lock = threading.RLock()
        self.on_rollback: list[Callable[[], None]] = []  # for caches, since ids will be reused
        self._db = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)

    def close(self) -> None:
        with self.lock:
            self._db.close()

    def run(self, statement: str, values: Sequence[object] = ()) -> list[Any]:
        with self.lock:
            return self._db.execute(statement, values).fetchall()

    def records(self, query: str, values: Sequence[object] = ()) -> list[dict[str, Any]]:
        """Return each row by its columns' names."""
        with self.lock:
            cursor = self._db.execute(query, values)
            names = [column[0] for column in cursor.description]
            return [dict(zip(names, row, strict=True)) for row in cursor]

    def run_many(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        with self.transaction():
            self._db.executemany(statement, rows)

    def value(self, query: str, values: Sequence[object] = ()) -> Any:
        """Return the first column of the first row, or None."""
        return next((row[0] for row in self.run(query, values)), None)

    def insert(self, table: str, **columns: object) -> int:
        """Add a row, and return its id."""
        names, marks = ", ".join(columns), ", ".join("?" * len(columns))
        with self.lock:
            statement = f"INSERT INTO {table} ({names}) VALUES ({marks})"
            return self._db.execute(statement, list(columns.values())).lastrowid or 0

    @property
    def revision(self) -> tuple[int, int]:
        """Changes whenever this process or another has written."""
        with self.lock:
            return self._db.total_changes, self.value("PRAGMA data_version")

    def transaction(self) -> contextlib.AbstractContextManager[None]:
        """Write all or nothing. One transaction inside another is part of it."""
        return self._transaction("IMMEDIATE")

    def snapshot(self) -> contextlib.AbstractContextManager[None]:
        """Read several things with no write between them."""
        return self._transaction("DEFERRED")

    @contextlib.contextmanager
    def _transaction(self, mode: str) -> Iterator[None]:
        with self.lock:
            if self._db.in_transaction:
                yield
                return
            self.run(f"BEGIN {mode}")
            try:
                with self._db:
                    yield
            except BaseException:
                for forget in self.on_rollback:
                    forget()
                raise


def among(column: str, parameter: int) -> str:
    """Return a condition for `column` to be in the `id_list` at that place among the values."""
    return f"{column} IN (SELECT value FROM json_each(?{parameter}))"


def id_list(ids: Iterable[int]) -> str:
    return json.dumps(list(ids))


def stamp(time: datetime | None = None) -> str:
    """Return that time, or this moment, as text that sorts."""
    return (time or datetime.now(UTC)).astimezone(UTC).isoformat(timespec="microseconds")
