"""The log of everything that has happened. What an event added counts unless it is undone."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from autograder.errors import UserError
from autograder.gradebook.database import Database, stamp
from autograder.results import printable


class EventKind(StrEnum):
    BATCH = "batch"
    UPLOAD = "upload"
    ROSTER = "roster"
    PEOPLE = "people"  # a merge, a separation or a drop
    ADJUSTMENT = "adjustment"
    RUBRIC = "rubric"
    REQUEST = "request"  # for a regrade, or its answer
    TEAM = "team"
    SETTINGS = "settings"
    TESTS = "tests"
    REGRADE = "regrade"
    PUBLICATION = "publication"
    HOLD = "hold"  # grades went to an LMS, so changes wait as after a publication
    HIDING = "hiding"  # of published grades; uploads stay closed
    REOPENING = "reopening"
    ACCEPTANCE = "acceptance"
    UNDO = "undo"
    REDO = "redo"
    UPGRADE = "upgrade"


_UNDOABLE = (
    EventKind.BATCH,
    EventKind.ROSTER,
    EventKind.PEOPLE,
    EventKind.ADJUSTMENT,
    EventKind.RUBRIC,
    EventKind.UNDO,
)


@dataclass(frozen=True)
class Event:
    id: int
    time: datetime
    actor: str
    assignment: str
    kind: EventKind
    summary: str
    reason: str  # for staff alone
    undoes: int | None
    is_undone: bool

    @property
    def can_be_undone(self) -> bool:
        return not self.is_undone and self.kind in _UNDOABLE


class Events:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(
        self,
        kind: EventKind,
        summary: str,
        *,
        actor: str = "",
        assignment: str = "",
        reason: str = "",
        undoes: int | None = None,
    ) -> int:
        return self._db.insert(
            "events",
            time=stamp(),
            actor=actor,
            assignment=assignment,
            kind=kind,
            summary=printable(summary, 500),
            reason=reason,
            undoes=undoes,
        )

    def get(self, event: int) -> Event:
        if not (found := self._select("id = ?", min(abs(event), 1 << 62))):
            raise UserError(f"There is no event {event}. The history lists them.")
        return found[0]

    def of(self, assignment: str) -> list[Event]:
        """Return an assignment's events, the course's and any that changed it, newest first."""
        causes = "SELECT event FROM grades WHERE assignment = ?1"
        return self._select(
            f"assignment IN ('', ?1) OR id IN ({causes}) ORDER BY id DESC", assignment
        )

    def after(self, event: int, assignment: str) -> list[Event]:
        """Return an assignment's events and the course's that came after one, oldest first."""
        return self._select("id > ? AND assignment IN ('', ?) ORDER BY id", event, assignment)

    def latest(self, assignment: str, *kinds: EventKind) -> Event | None:
        """Return the newest of these kinds that has not been undone."""
        marks = ", ".join("?" * len(kinds))
        condition = f"assignment = ? AND kind IN ({marks}) AND NOT is_undone"
        found = self._select(f"{condition} ORDER BY id DESC LIMIT 1", assignment, *kinds)
        return found[0] if found else None

    def last_id(self) -> int:
        return self._db.value("SELECT max(id) FROM events") or 0

    def first_time(self, assignment: str, kind: EventKind) -> datetime | None:
        found = self._select("assignment = ? AND kind = ? ORDER BY id LIMIT 1", assignment, kind)
        return found[0].time if found else None

    def undo(self, event: int, actor: str) -> int:
        """Take an event back or, if it is an undo, restore what that took. Return the new event."""
        target = self.get(event)
        if target.is_undone:
            raise UserError(f"Event {event} has been undone already.")
        if not target.can_be_undone:
            raise UserError(f"Event {event} ({target.summary}) is not of a kind that is undone.")
        self._db.run("UPDATE events SET is_undone = 1 WHERE id = ?", [event])
        if target.undoes is None:
            summary = f"Undid event {event}: {target.summary}"
            return self.add(
                EventKind.UNDO, summary, actor=actor, assignment=target.assignment, undoes=event
            )
        restored = self.get(target.undoes)
        self._db.run("UPDATE events SET is_undone = 0 WHERE id = ?", [restored.id])
        summary = f"Restored event {restored.id}: {restored.summary}"
        return self.add(EventKind.REDO, summary, actor=actor, assignment=target.assignment)

    def _select(self, condition: str, *values: object) -> list[Event]:
        return [
            Event(number, datetime.fromisoformat(time), actor, name, EventKind(kind), *rest)
            for number, time, actor, name, kind, *rest in self._db.run(
                f"SELECT * FROM events WHERE {condition}", values
            )
        ]
