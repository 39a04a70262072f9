"""An assignment, as far as one student may know of it."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Self

from autograder.course.lateness import Deadline
from autograder.gradebook.attempts import Attempt, Upload
from autograder.gradebook.book import AssignmentBook
from autograder.gradebook.class_grades import ClassGrades
from autograder.gradebook.grade import Grade
from autograder.gradebook.requests import RegradeRequest
from autograder.gradebook.student_work import StudentWork
from autograder.gradebook.totals import Entry, entry_for
from autograder.grading.intake import account_senders
from autograder.reports.score import ScoreReport, score_report
from autograder.roster.people import Person
from autograder.submissions.source import NOTHING, WEB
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

    @cached_property
    def other_attempts(self) -> list[Attempt]:
        """The work that staff took in, as from the LMS, and that is surely theirs."""
        own = (each for each in self.work.eligible if each.sender in self.person.certain)
        return [each for each in own if each.source.lms not in (WEB, NOTHING)]

    @property
    def is_listed(self) -> bool:
        assignment = self.book.assignment
        opens = assignment.options.opens
        return assignment.is_released and not (opens and self.now < self.deadline.local(opens))

    @cached_property
    def closes(self) -> datetime | None:
        """When uploads end for this student. An extension can only put that off."""
        closes, due = self.book.assignment.options.closes, self.deadline.due
        times = [closes, due] if closes and due and self.work.has_extension else [closes]
        return max((self.deadline.local(each) for each in times if each), default=None)

    @cached_property
    def why_closed(self) -> str:
        """Why this student cannot upload, or "" if they can."""
        if not self.book.assignment.knows_withheld:  # public checks could show a secret file
            return "Staff have yet to open this assignment for uploads."
        if self.work.is_extension_running(self.now):
            return ""
        if self.book.publication.event:
            return "This assignment has been graded, and is closed."
        if self.closes and self.deadline.is_past(self.now, self.closes):
            return f"This assignment closed on {self.deadline.shown(self.closes)}."
        return ""

    @cached_property
    def sees_grades(self) -> bool:
        """A report shows the hidden tests, so nobody may both see it and upload."""
        return self.book.publication.is_visible and not self.work.is_extension_running(self.now)

    @cached_property
    def grade(self) -> Grade | None:
        self.book.catch_up()
        return self.book.publication.grade_for(self.person) if self.sees_grades else None

    @cached_property
    def counting(self) -> Attempt | None:
        """The attempt that counts, where saying so tells nothing of the hidden tests."""
        if self.grade:
            return self.grade.attempt
        contenders = self.work.contenders(self.book.policy.attempt)
        is_plain = len(contenders) == 1 and contenders[0].sender in self.person.certain
        return contenders[0] if is_plain else None

    @cached_property
    def requests(self) -> list[RegradeRequest]:
        return self.book.gradebook.requests.of(self.book.name, self.person.certain)

    @cached_property
    def entry(self) -> Entry | None:
        """This assignment's part in their course total, once they may know it."""
        if not self.sees_grades:
            return None
        if not self.grade and (self.work.eligible or self._may_have_sent_unmatched_work):
            return None
        return entry_for(self.grade, self.work, self.graded, self.now)

    @property
    def _may_have_sent_unmatched_work(self) -> bool:
        return any(
            self.person.id in p.candidates and p.senders(self.book.name) for p in self.book.people
        )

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
