"""Grades what is in the gradebook's queue. The command line, the app and Gradescope all use it."""

import math
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from functools import cached_property

from autograder.environment.pins import broken_pins, with_doubt
from autograder.errors import GraderError, UserError
from autograder.gradebook.assignments import Version
from autograder.gradebook.book import AssignmentBook
from autograder.gradebook.events import EventKind
from autograder.gradebook.queue import QueueEntry
from autograder.gradebook.submissions import StoredSubmission
from autograder.grading.backend import GradingBackend
from autograder.grading.cache_keys import AssignmentHasher, cache_key, environment_hash
from autograder.grading.intake import no_score
from autograder.judge.job import GradingRequest, Purpose
from autograder.results import Note, Result, Status, printable
from autograder.submissions import selection
from autograder.submissions.archives import Unusable


class TestsReplaced(UserError):
    """Another process has begun grading with other tests than this service loaded."""


class GradingService:
    """One assignment, with its tests as they were when this was made. Any thread may use it."""

    def __init__(self, book: AssignmentBook, backend: GradingBackend, *, confined: bool) -> None:
        self.book, self.is_closed = book, False
        self._gradebook, self._backend = book.gradebook, backend
        self._hasher = AssignmentHasher(book.assignment)
        self._confined = confined
        self._version: Version | None = None
        self._is_adopted = False
        self._preparing = threading.Lock()
        self._turns = threading.Semaphore(backend.concurrency)  # others read and store meanwhile

    def close(self) -> None:
        """Stop grading. What is under way stays in the queue."""
        self.is_closed = True
        self._backend.close()

    @property
    def has_new_tests(self) -> bool:
        """Whether the grades come from other tests than these."""
        return has_new_tests(self.book, self._hasher)

    def prove(self) -> Version:
        """Return the version of these tests, proving them on the solution if that is new."""
        with self._preparing:
            self._version = self._version or self._known_version() or self._new_version()
            return self._version

    def prepare(self) -> Version:
        """Make these the tests that count. If they are new, that queues the whole class."""
        version = self.prove()
        with self._gradebook.db.transaction():
            if not self._is_adopted:
                self._adopt(version)
                self._is_adopted = True
        return version

    def drain(self, progress: Callable[[int, int], None] = lambda done, total: None) -> None:
        """Grade until the queue is empty."""
        # The back end closes first, which frees the threads that are waiting for it.
        with ThreadPoolExecutor(self._backend.concurrency + 2) as pool:
            try:
                while entries := self._gradebook.queue.entries(self.book.name):
                    futures = [pool.submit(self.grade, entry) for entry in entries]
                    for done, future in enumerate(as_completed(futures), 1):
                        future.result()
                        progress(done, len(futures))
            except BaseException:
                pool.shutdown(wait=False, cancel_futures=True)
                self.close()
                raise

    def grade(self, entry: QueueEntry) -> Status | None:
        """Grade one entry of the queue, and store its result and the grade that follows.

        Returns None if that was no longer needed, and raises `GraderError` once this is closed.
        """
        version, gradebook = self._version_in_force(), self._gradebook
        senders = gradebook.attempts.senders_of(entry.submission)
        if not gradebook.queue.holds(entry):
            return None
        stored = gradebook.submissions.get([entry.submission])[entry.submission]
        extra = max((each.min_seconds for each in self.book.work(senders).students), default=0)
        key = self.cache_key(stored, entry.seconds, extra)
        cached = None if entry.is_forced else gradebook.submissions.cached_result(stored.id, key)
        result = gradebook.submissions.result(cached) if cached else self._run(stored, entry, extra)
        with gradebook.db.transaction():
            if self.is_closed:  # the result may only say that its judge was stopped
                raise GraderError("Grading was stopped.")
            if not gradebook.queue.holds(entry):
                return None
            self._version_in_force()
            self.book.catch_up()
            number = cached or gradebook.submissions.add_result(stored.id, version.id, key, result)
            gradebook.submissions.set_result(stored.id, number)
            gradebook.queue.remove(entry)
            self.book.refresh(entry.event, senders)
        return result.status

    def try_out(self, submission: int, purpose: Purpose, spare_seconds: float = math.inf) -> Result:
        """Run a submission, as for its public checks or its figures. Nothing is stored."""
        work = self.book.reader.submission(submission)
        return self._backend.run(GradingRequest(work, purpose=purpose, spare_seconds=spare_seconds))

    def cache_key(self, stored: StoredSubmission, seconds: float | None, min_seconds: float) -> str:
        """Return the key that a result of a submission would have, if it were graded now."""
        version, chosen = self.prove(), seconds or self.book.assignment.limits.seconds
        limit = float(max(chosen, min_seconds)) if chosen else ("at least", float(min_seconds))
        return cache_key(version.assignment_hash, version.environment, limit, stored.variant)

    @cached_property
    def _broken_pins(self) -> list[str]:
        return broken_pins(self.book.assignment)

    @cached_property
    def _environment(self) -> str:
        python = self.book.assignment.python
        return cache_key(environment_hash(python), python, self._broken_pins, self._confined)

    def _run(self, stored: StoredSubmission, entry: QueueEntry, extra: float) -> Result:
        submissions = self._gradebook.submissions
        if flaw := submissions.flaw(stored.id):
            return flaw
        try:
            work = selection.choose(submissions.files(stored.id), self.book.assignment.signature)
        except Unusable as unusable:
            return no_score(unusable)
        request = GradingRequest(
            work, variant=stored.variant, seconds=entry.seconds, min_seconds=extra
        )
        with self._turns:
            result = with_doubt(self._backend.run(request), self._broken_pins)
        unread = [Note("passed over", printable(name, 100)) for name in work.passed_over]
        unanswered = self.book.assignment.master.locator.unanswered(work.notebook)
        return replace(result, notes=(*result.notes, *unread), unanswered=unanswered)

    def _version_in_force(self) -> Version:
        version = self.prove() if self._is_adopted else self.prepare()
        if not (current := self.book.version) or not current.has_same_tests(version):
            raise TestsReplaced("The tests changed while grading. Run this again.")
        return version

    def _known_version(self) -> Version | None:
        newest_first = reversed(self._gradebook.assignments.versions(self.book.name).values())
        for version in newest_first:
            is_ours = version.environment == self._environment
            if is_ours and version.assignment_hash == self._hasher.hash(version.scheme.files_read):
                return version
        return None

    def _new_version(self) -> Version:
        environment = self._environment  # first, while the judge is still starting
        scheme = replace(self._backend.scheme(), python=str(self.book.assignment.python or ""))
        tests = self._hasher.hash(scheme.files_read)
        return self._gradebook.assignments.add_version(self.book.name, tests, environment, scheme)

    def _adopt(self, version: Version) -> None:
        book, assignments = self.book, self._gradebook.assignments
        current = book.version
        if current and current.id == version.id:
            return
        if not current or current.has_same_tests(version):
            assignments.set_current_version(book.name, version)
            return
        summary = "The tests changed"
        if not current.has_known_tests and current.has_same_points(version):
            assignments.replace_hash(book.name, current.assignment_hash, version.assignment_hash)
            summary = (
                "Kept the grades from before the upgrade. If the tests have changed since those "
                "were given, regrade"
            )
        event = book.add_event(EventKind.TESTS, summary)
        assignments.set_current_version(book.name, version)
        book.refresh(event)


def has_new_tests(book: AssignmentBook, hasher: AssignmentHasher | None = None) -> bool:
    """Whether the assignment's files have changed since its grades were given."""
    if not (current := book.version) or not current.has_known_tests:
        return False
    hasher = hasher or AssignmentHasher(book.assignment)
    return hasher.hash(current.scheme.files_read) != current.assignment_hash
