"""Students' requests to have one question looked at again, and staff's answers."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from autograder.gradebook.database import Database, among, id_list


@dataclass(frozen=True)
class RegradeRequest:
    id: int
    identity: int
    question: str
    message: str
    asked: datetime
    answer: str | None
    answerer: str | None


class Requests:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, event: int, identity: int, question: str, message: str) -> None:
        self._db.insert(
            "requests", event=event, identity=identity, question=question, message=message
        )

    def answer(self, request: int, event: int, answer: str) -> None:
        statement = "UPDATE requests SET answer = ?, answer_event = ? WHERE id = ?"
        self._db.run(statement, [answer, event, request])

    def of(self, assignment: str, identities: Iterable[int] | None = None) -> list[RegradeRequest]:
        """Return everyone's, or those from some identities, oldest first."""
        rows = self._db.run(
            f"""SELECT r.id, identity, question, message, asking.time, answer, answering.actor
            FROM requests AS r JOIN events AS asking ON asking.id = event
            LEFT JOIN events AS answering ON answering.id = answer_event
            WHERE asking.assignment = ?1 AND (?2 IS NULL OR {among("identity", 2)})
            ORDER BY r.id""",
            [assignment, None if identities is None else id_list(identities)],
        )
        return [
            RegradeRequest(number, identity, question, message, datetime.fromisoformat(time), *rest)
            for number, identity, question, message, time, *rest in rows
        ]
