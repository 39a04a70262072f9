"""An assignment as it was when the server read its files, with a judge for just those tests."""

from functools import lru_cache
from pathlib import Path

from autograder.course import config, environment
from autograder.course.assignment import Assignment
from autograder.gradebook import rubric_actions
from autograder.gradebook.book import AssignmentBook
from autograder.gradebook.class_grades import ClassGrades
from autograder.gradebook.store import Gradebook
from autograder.grading.local import LocalBackend
from autograder.grading.service import GradingService
from autograder.judge.job import Job
from autograder.reports.similar import SimilarityReport
from autograder.results import Figure


class LoadedAssignment:
    def __init__(self, assignment: Assignment, gradebook: Gradebook, *, confined: bool) -> None:
        self.book = AssignmentBook(gradebook, assignment)
        rubric_actions.take_from_master(self.book)
        self.backend = LocalBackend(Job(self.book.assignment, (gradebook.db.path,), confined))
        self.service = GradingService(self.book, self.backend, confined=confined)
        self.figures = lru_cache(32)(self._figures)
        self._similar = lru_cache(1)(lambda _: SimilarityReport.of(self.grades(), (), ()))
        self._times = self._file_times()
        self._grades: tuple[object, ClassGrades] | None = None

    def grades(self) -> ClassGrades:
        """Return everyone's, which are read again only after something has been written."""
        revision, cached = self.book.gradebook.db.revision, self._grades
        if not cached or cached[0] != revision:
            self._grades = cached = revision, self.book.grades()
        return cached[1]

    def similar(self) -> SimilarityReport:
        """Return the most similar pairs, which are ranked again once a grade has changed."""
        self.book.catch_up()
        return self._similar(self.book.history.revision)

    def has_changed_on_disk(self) -> bool:
        """Whether a file has changed since this was loaded, or since this was last asked."""
        old, self._times = self._times, self._file_times()
        # Which files the tests read is learnt when they are proved, and that is no change.
        learnt = set(self._files_read()) - old.keys() - set(self.book.assignment.sources)
        return old != {path: time for path, time in self._times.items() if path not in learnt}

    def _figures(self, submission: int) -> tuple[Figure, ...]:
        return self.service.try_out(submission, "draw").figures

    def _files_read(self) -> list[Path]:
        names = version.scheme.files_read if (version := self.book.version) else ()
        return [self.book.assignment.root / name for name in names]

    def _file_times(self) -> dict[Path, int]:
        assignment = self.book.assignment
        data = [assignment.master.path.parent / name for name in assignment.data]
        paths = [assignment.root / config.FILENAME, assignment.handout, *assignment.sources]
        paths += [*data, *self._files_read(), environment.link(assignment.root, assignment.name)]
        return {path: path.stat().st_mtime_ns for path in paths if path.exists()}
