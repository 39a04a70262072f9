"""The submissions that wait to be graded. It is a table, so a restart finds it as it was."""

from dataclasses import dataclass

from autograder.gradebook.database import Database


@dataclass(frozen=True)
class QueueEntry:
    id: int
    submission: int
    event: int  # that its result will be put down to
    seconds: float | None  # a time limit for this run alone
    is_forced: bool  # whether it is run even if a stored result would do


class Queue:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, submission: int, event: int) -> None:
        """Queue a submission, unless it is queued."""
        self._db.run(
            "INSERT OR IGNORE INTO queue VALUES (NULL, ?, ?, NULL, 0)", [submission, event]
        )

    def add_if_ungraded(self, submission: int, event: int) -> None:
        if not self._db.value("SELECT result FROM submissions WHERE id = ?", [submission]):
            self.add(submission, event)

    def request(self, submission: int, event: int, seconds: float | None, is_forced: bool) -> None:
        """Queue a submission on these terms. A run of it that is under way will not count."""
        row = submission, event, seconds, is_forced
        self._db.run("INSERT OR REPLACE INTO queue VALUES (NULL, ?, ?, ?, ?)", row)

    def entries(self, assignment: str) -> list[QueueEntry]:
        """Return those that never had a result first, and otherwise the oldest."""
        rows = self._db.run(
            """SELECT queue.* FROM queue JOIN submissions ON submissions.id = submission
            WHERE assignment = ? ORDER BY result NOT NULL, queue.id""",
            [assignment],
        )
        return [QueueEntry(*row) for row in rows]

    def holds(self, entry: QueueEntry) -> bool:
        return bool(self._db.value("SELECT 1 FROM queue WHERE id = ?", [entry.id]))

    def remove(self, entry: QueueEntry) -> None:
        self._db.run("DELETE FROM queue WHERE id = ?", [entry.id])

    def remove_undone(self) -> None:
        """Remove the submissions that are no longer in any attempt."""
        self._db.run(
            """DELETE FROM queue WHERE submission NOT IN (
            SELECT submission FROM attempts JOIN events ON events.id = event AND NOT is_undone)"""
        )
