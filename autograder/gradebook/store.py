"""Opens a gradebook, and holds each of its tables."""

import contextlib
from pathlib import Path

from autograder.gradebook.accounts import Accounts
from autograder.gradebook.adjustments import Adjustments
from autograder.gradebook.assignments import Assignments
from autograder.gradebook.attempts import Attempts
from autograder.gradebook.database import Database
from autograder.gradebook.directory import Directory
from autograder.gradebook.events import EventKind, Events
from autograder.gradebook.migrations.upgrade import is_current, upgrade
from autograder.gradebook.queue import Queue
from autograder.gradebook.requests import Requests
from autograder.gradebook.rubrics import Rubrics
from autograder.gradebook.submissions import Submissions

FILENAME = "gradebook.sqlite"


class Gradebook:
    def __init__(self, path: Path) -> None:
        self.db = db = Database(path)
        self.events, self.directory, self.accounts = Events(db), Directory(db), Accounts(db)
        self.assignments, self.submissions = Assignments(db), Submissions(db)
        self.attempts, self.queue, self.adjustments = Attempts(db), Queue(db), Adjustments(db)
        self.rubrics, self.requests = Rubrics(db), Requests(db)
        with contextlib.ExitStack() as failing:
            failing.callback(db.close)
            db.run("PRAGMA synchronous = EXTRA")  # or a power cut could undo the last commit
            if not is_current(db):
                self._upgrade()
            db.run("PRAGMA foreign_keys = ON")
            failing.pop_all()

    def close(self) -> None:
        self.db.close()

    def _upgrade(self) -> None:
        with self.db.transaction():
            if upgrade(self.db) and (event := self.events.latest("", EventKind.UPGRADE)):
                self.directory.resolve(event.id)

    def undo(self, event: int, actor: str) -> int:
        """Take back an event, and return the new one. Each `AssignmentBook` then catches up."""
        with self.db.transaction():
            undo = self.events.undo(event, actor)
            self.queue.remove_undone()
            self.directory.resolve(undo)
        return undo
