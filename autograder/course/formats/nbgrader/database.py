"""Reads nbgrader's gradebook.db, and never writes to it."""

import contextlib
import sqlite3
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from autograder.errors import UserError

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)  # SQLAlchemy stores an interval as the time after this
_OF_ASSIGNMENT = """JOIN submitted_notebook AS sent ON sent.id = own.notebook_id
    JOIN notebook ON notebook.id = sent.notebook_id
    JOIN submitted_assignment AS whole ON whole.id = sent.assignment_id
    JOIN assignment ON assignment.id = whole.assignment_id AND assignment.name = ?"""


@dataclass(frozen=True)
class Student:
    id: str
    first_name: str
    last_name: str
    email: str


@dataclass(frozen=True)
class Marking:
    """What staff gave or wrote on one cell of one student's."""

    notebook: str
    grade_id: str
    auto_score: float | None = None
    manual_score: float | None = None
    extra_credit: float | None = None
    comment: str = ""


@dataclass(frozen=True)
class Submission:
    time: datetime | None
    markings: list[Marking]


class Database:
    """One that does not exist is empty."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def students(self) -> list[Student]:
        rows = self._select("SELECT id, first_name, last_name, email FROM student ORDER BY id")
        return [Student(*(each or "" for each in row)) for row in rows]

    def key(self, assignment: str) -> str:
        """What tells the assignment from one of that name in a database that was made anew."""
        rows = self._select("SELECT id FROM assignment WHERE name = ?", assignment)
        return str(rows[0][0])[:8] if rows else ""

    def due(self, assignment: str) -> datetime | None:
        rows = self._select("SELECT duedate FROM assignment WHERE name = ?", assignment)
        return _time(rows[0][0]) if rows else None

    def extended_dues(self, assignment: str) -> dict[str, datetime]:
        """The deadline of each student who has an extension."""
        query = """SELECT student_id, duedate, extension FROM submitted_assignment
            JOIN assignment ON assignment.id = assignment_id AND name = ?"""
        times = (
            (who, _time(due), _time(more)) for who, due, more in self._select(query, assignment)
        )
        return {who: due + (more - _EPOCH) for who, due, more in times if due and more}

    def submissions(self, assignment: str) -> dict[str, Submission]:
        """By student. A cell's score and its comment come separately."""
        query = """SELECT student_id, timestamp FROM submitted_assignment
            JOIN assignment ON assignment.id = assignment_id AND name = ?"""
        found = {who: Submission(_time(time), []) for who, time in self._select(query, assignment)}
        tables = {name for (name,) in self._select("SELECT name FROM sqlite_master")}
        graded = commented = "base_cell"
        if graded not in tables:  # before nbgrader 0.6
            graded, commented = "grade_cell", "solution_cell"
        columns = "whole.student_id, notebook.name, cell.name"
        scores = f"""SELECT {columns}, auto_score, manual_score, extra_credit FROM grade AS own
            JOIN {graded} AS cell ON cell.id = own.cell_id {_OF_ASSIGNMENT}
            WHERE manual_score NOT NULL OR extra_credit"""
        comments = f"""SELECT {columns}, NULL, NULL, NULL, manual_comment FROM comment AS own
            JOIN {commented} AS cell ON cell.id = own.cell_id {_OF_ASSIGNMENT}
            WHERE trim(manual_comment) != ''"""
        for who, *rest in (*self._select(scores, assignment), *self._select(comments, assignment)):
            if who in found:  # nbgrader may be running
                found[who].markings.append(Marking(*rest))
        return found

    def _select(self, query: str, *values: str) -> list[Any]:
        if not self.path.is_file() or not self.path.stat().st_size:
            return []
        try:
            connection = sqlite3.connect(f"{self.path.as_uri()}?mode=ro", uri=True)
            with contextlib.closing(connection):
                return connection.execute(query, values).fetchall()
        except sqlite3.Error as error:
            raise UserError(
                f"{self.path} cannot be read as nbgrader's gradebook: {error}. Run "
                "`nbgrader db upgrade`, or move it away to grade without its dates and marks."
            ) from None


def _time(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text).replace(tzinfo=UTC) if text else None
