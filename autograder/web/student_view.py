"""An assignment, as far as one student may know of it."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Self

from autograder.course.lateness import Deadline
from autograder.gradebook.attempts import Upload
from autograder.gradebook.book import AssignmentBook
from autograder.gradebook.class_grades import ClassGrades
from autograder.gradebook.grade import Grade
from autograder.gradebook.student_work import StudentWork
from autograder.grading.intake import account_senders
from autograder.reports.score import ScoreReport, score_report
from autograder.roster.people import Person
from autograder.web.context import RequestContext
from autograder.web.errors import NotFound
from autograder.web.queue import AssignmentQueue


@dataclass(frozen=True)
class StudentView:
    book: AssignmentBook
    person: Person
    now: datetime

    @classmethod
    def of(cls, context: RequestContext, queue: AssignmentQueue) -> Self:
        assert context.person
        return cls(queue.book, context.person, context.time)

    @cached_property
    def work(self) -> StudentWork:
        return self.book.work_of(self.person)

    @property
    def deadline(self) -> Deadline:
        return self.work.deadline

    @cached_property
    def uploads(self) -> list[Upload]:
        senders = account_senders(self.book, self.person)
        return self.book.gradebook.attempts.uploads(each.id for each in senders)

    @property
    def has_other_work(self) -> bool:
        """Whether staff have taken in work that is surely theirs, as from the LMS."""
        return any(each.sender in self.person.certain for each in self.work.eligible)

    @cached_property
    def is_open(self) -> bool:
        """A report shows the hidden tests, so nobody may both see it and upload."""
        return self.work.is_extension_running(self.now) or not self.book.publication.event

    @property
    def takes_uploads(self) -> bool:
        """Public checks could show a secret file until staff have said which those are."""
        return self.is_open and self.book.assignment.knows_withheld

    @cached_property
    def grade(self) -> Grade | None:
        self.book.catch_up()
        return None if self.is_open else self.book.publication.grade_for(self.person)

    @cached_property
    def graded(self) -> ClassGrades:
        return self.book.grades([])

    @cached_property
    def report(self) -> ScoreReport | None:
        return score_report(self.graded, self.grade) if self.grade else None

    def upload(self, number: int) -> Upload:
        if not 0 < number <= len(self.uploads):
            raise NotFound
        return self.uploads[number - 1]

    def passes_fewer_checks(self, number: int) -> bool:
        """Whether an upload does worse on the public checks than the one that it replaces."""
        checks = [each.checks for each in self.uploads[max(0, number - 2) : number]]
        passed = [
            sum(not v.failure for v in each.verdicts) for each in checks if each and each.verdicts
        ]
        return len(passed) == 2 and passed[1] < passed[0] and self.book.policy.attempt == "latest"

    def received(self, upload: Upload) -> datetime:
        """Return when its last byte arrived."""
        return upload.attempt.source.time or upload.attempt.received

    def digest(self, upload: Upload) -> str:
        submission = upload.attempt.submission
        return self.book.gradebook.submissions.get([submission])[submission].digest
