"""One assignment on the server: it takes in work, and sees that all of it is checked and graded."""

import contextlib
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import islice

from autograder.course.assignment import Assignment
from autograder.course.lateness import Deadline
from autograder.errors import CannotConfine, GraderError, UserError
from autograder.gradebook.derive import deadline_of, derive
from autograder.gradebook.standing import ClassResults
from autograder.gradebook.store import Gradebook, Key
from autograder.gradebook.uploads import Upload
from autograder.reports.folder import write_reports
from autograder.results import Status
from autograder.submissions.discovery import RawSubmission
from autograder.web.bench import Bench, file_times

_LOOK_SECONDS = 1  # between looks for changed files
_BATCH = 20  # attempts in one transaction


class Desk:
    def __init__(
        self,
        load: Callable[[], Assignment],
        gradebook: Gradebook,
        checkers: ThreadPoolExecutor,
        graders: ThreadPoolExecutor,
        *,
        confined: bool,
    ) -> None:
        self.fault = ""  # for staff to put right
        self.queued: set[Key] = set()
        self.checking: dict[str, Future[None]] = {}  # by student
        self._load, self._gradebook = load, gradebook
        self._checkers, self._graders = checkers, graders
        self._new_bench = partial(Bench, gradebook=gradebook, confined=confined)
        self._bench = self._new_bench(load())
        self.name = self._bench.assignment.name
        self._times, self._looked = file_times(self._bench.assignment), time.monotonic()
        self._lock, self._is_closed = threading.RLock(), False
        self._warmed: Bench | None = None
        self._grades: tuple[object, ClassResults | None] = None, None

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._bench.grading.close()

    @property
    def bench(self) -> Bench:
        """Of the files as they are now, so that nobody meets tests that have been replaced."""
        with self._lock:
            if time.monotonic() - self._looked > _LOOK_SECONDS:
                self._looked = time.monotonic()
                if file_times(self._bench.assignment) != self._times and self._reload():
                    self.resume()
            return self._bench

    @property
    def assignment(self) -> Assignment:
        return self.bench.assignment

    @property
    def deadline(self) -> Deadline:
        return deadline_of(self._gradebook, self.assignment)

    @property
    def is_outdated(self) -> bool:
        """Whether the grades come from other tests than today's."""
        last = self._gradebook.last_run(self.name)
        return last is not None and last[1] != self.bench.edition

    def grades(self, only: str | None = None) -> ClassResults | None:
        """None until somebody has been graded."""
        state = (shelf := self.bench.shelf), self._gradebook.db.revision
        known, graded = self._grades
        if state != known:
            graded = None
            if self._gradebook.last_run(self.name):
                graded = derive(self._gradebook, shelf, lambda student: only in (None, student))
            if only is None:
                self._grades = state, graded
        return graded

    def warm(self) -> None:
        """Start the judges, so that the first upload need not wait for them."""
        self._persist(lambda bench: bool(bench.judges.rubric()))

    def warm_soon(self) -> None:
        if self._warmed is not (bench := self.bench):
            self._warmed = bench
            self._checkers.submit(self.warm)

    def resume(self) -> None:
        """Finish what is waiting. Grades from earlier tests stand until there is a reason."""
        has_new = any(not each.edition for each in self._gradebook.attempts(self.name))
        self.catch_up(grade=has_new or not self.is_outdated, retry=True)

    def regrade(self) -> None:
        if self._reload():
            self.catch_up(retry=True)

    def catch_up(self, *, grade: bool = True, retry: bool = False) -> None:
        """Queue whatever in the gradebook lacks its checks or its grade."""
        edition = self.bench.edition
        with self._lock:
            for student in self._gradebook.uploads.unchecked(self.name):
                if student not in self.checking:  # one each, so that nobody can hold up the rest
                    self.checking[student] = self._checkers.submit(self._check, student)
            for key in self._gradebook.ungraded(self.name, edition, or_failed=retry):
                if grade and key not in self.queued:
                    self.queued.add(key)
                    self._graders.submit(self._grade, key)

    def take_in(self, deliveries: list[RawSubmission]) -> None:
        gradebook, grading, rest = self._gradebook, self.bench.grading, iter(deliveries)
        while batch := [(each.origin, *grading.unpack(each)) for each in islice(rest, _BATCH)]:
            with gradebook.db.transaction():
                for origin, key, files, flaw in batch:
                    gradebook.add_attempt(key, files)
                    gradebook.hand_in([(key, origin)])
                    if flaw:
                        grading.settle(key, files, flaw)
        self.catch_up(retry=True)

    def write_reports(self) -> None:
        """So that the folder that `grade` left does not contradict what was published."""
        if graded := self.grades():
            write_reports(graded, self.assignment.results)

    def _grade(self, key: Key) -> None:
        self._persist(lambda bench: bench.grade(key))
        with self._lock:
            self.queued.discard(key)

    def _check(self, student: str) -> None:
        uploads, tried = self._gradebook.uploads, set[int]()

        def check(upload: Upload, bench: Bench) -> bool:
            result = bench.check(upload.key)
            if not bench.grading.is_closed:  # a failure's reason may name a hidden test
                uploads.add_checks(upload, replace(result, reason=""))
            return result.status is not Status.GRADER_ERROR

        while True:
            with self._lock:
                own = [] if self._is_closed else uploads.of(self.name, student)
                if not (due := [u for u in own if not u.checks and u.number not in tried]):
                    del self.checking[student]
                    return
            tried.add(due[-1].number)
            self._persist(partial(check, due[-1]))

    def _persist(self, task: Callable[[Bench], bool]) -> None:
        """Again, if its judges were replaced meanwhile or turn out to have died."""
        may_revive = True
        while not self._is_closed:
            bench = self.bench
            try:
                if not task(bench) and may_revive and bench.judges.is_broken():
                    may_revive = False
                    self._reload(bench)
            except Exception as error:
                if not bench.grading.is_closed:
                    is_explained = isinstance(error, UserError | GraderError)
                    why = error if is_explained else repr(error)
                    self.fault = f"Uploads are stored, but wait until this is put right. {why}"
                if isinstance(error, CannotConfine):
                    raise
            if not bench.grading.is_closed:
                return

    def _reload(self, old: Bench | None = None) -> bool:
        """Whether there is a new bench. A half-written file leaves the old one in place."""
        with self._lock, contextlib.suppress(OSError):
            if self._is_closed or old not in (None, self._bench):
                return False
            self._times = file_times(self._bench.assignment)
            try:
                old, self._bench = self._bench, self._new_bench(self._load())
            except UserError as error:
                self.fault = f"The assignment stays as it was until this is put right. {error}"
                return False
            self.fault, self._times = "", file_times(self._bench.assignment)
            old.grading.close()
            return True
        return False
