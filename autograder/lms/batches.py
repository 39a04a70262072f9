"""Takes in a batch from staff, the same from the command line and the app."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.course.assignment import Assignment
from autograder.gradebook.book import AssignmentBook
from autograder.grading import intake
from autograder.lms import nbgrader
from autograder.lms.interface import Roster
from autograder.lms.roster_grades import enrol, with_worksheet_times
from autograder.lms.systems import READERS
from autograder.submissions.discovery import RawSubmission, discover


@dataclass(frozen=True)
class Batch:
    paths: list[Path]
    submissions: list[RawSubmission]
    roster: Roster | None

    @classmethod
    def read(
        cls,
        assignment: Assignment,
        paths: list[Path],
        roster: Roster | None,
        ignore: Path | None = None,
    ) -> "Batch":
        """Find who sent what. Nothing in the folder `ignore` is a submission."""
        found = discover(paths, assignment.signature, ignore, READERS)
        found = with_worksheet_times(found, roster, assignment.name) if roster else found
        return cls(paths, found, roster)

    @property
    def name(self) -> str:
        first = Path(os.path.abspath(self.paths[0])).name
        return f"{first} and others" if self.paths[1:] else first

    def record(
        self, book: AssignmentBook, stored: Sequence[intake.Stored], actor: str
    ) -> tuple[list[int], list[str]]:
        """Make its people, its `stored` work and any marks of nbgrader's count, all at once.

        Returns the identity of each row of the roster, and what to tell staff.
        """
        with book.gradebook.db.transaction():
            rows = enrol(book.gradebook, self.roster, actor, book.name) if self.roster else []
            nbgrader.enrol_students(book, self.submissions, actor)
            intake.record_batch(book, stored, self.name, actor)
            return rows, nbgrader.take_marks(book, actor)
