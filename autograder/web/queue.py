"""Gives threads to one assignment's queued work, and reloads the assignment when it changes."""

import contextlib
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from autograder.course.assignment import Assignment
from autograder.errors import CannotConfine, GraderError, UserError
from autograder.gradebook.attempts import Upload
from autograder.gradebook.book import AssignmentBook
from autograder.gradebook.queue import QueueEntry
from autograder.gradebook.store import Gradebook
from autograder.grading import regrading
from autograder.grading.service import TestsReplaced
from autograder.results import Status
from autograder.web.loaded import LoadedAssignment

_LOOK_SECONDS = 1  # between looks for changed files
_MAX_WAIT_SECONDS = 1  # for one check, which may be in an endless loop


class Pools(NamedTuple):
    checks: ThreadPoolExecutor
    grading: ThreadPoolExecutor


class AssignmentQueue:
    def __init__(
        self, load: Callable[[], Assignment], gradebook: Gradebook, pools: Pools, *, confined: bool
    ) -> None:
        self._read, self._confined = load, confined
        self._gradebook, self._pools = gradebook, pools
        self.loaded = self._load()
        self.name = self.book.name
        self._load_fault = self._task_fault = ""
        self.grading: set[int] = set()  # the entries of the queue that threads have been given
        self.checking: dict[int, Future[None]] = {}  # by sender
        self._retried: set[int] = set()  # submissions that met a dead judge
        self._warmed: LoadedAssignment | None = None
        self._looked = time.monotonic()
        self._lock, self._is_closed = threading.RLock(), False

    @property
    def book(self) -> AssignmentBook:
        return self.loaded.book

    @property
    def fault(self) -> str:
        """What staff must put right, if anything."""
        if self._load_fault:
            return f"The assignment stays as it was until this is put right. {self._load_fault}"
        why = self._task_fault
        return why and f"Uploads are stored, but wait until this is put right. {why}"

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self.loaded.service.close()

    def reload_if_changed(self) -> None:
        """Look at the files, at most once a second, so that nobody meets tests that are gone."""
        with self._lock, contextlib.suppress(OSError):
            if time.monotonic() - self._looked > _LOOK_SECONDS:
                self._looked = time.monotonic()
                if self.loaded.has_changed_on_disk() and self.reload():
                    self.resume()

    def reload(self) -> bool:
        """Read the files again, and start a new judge. A half-written file changes nothing."""
        with self._lock:
            if self._is_closed:
                return False
            try:
                old, self.loaded = self.loaded, self._load()
            except (UserError, OSError) as error:
                self._load_fault = str(error)
                return False
            self._load_fault = self._task_fault = ""
            old.service.close()
            return True

    def warm(self) -> None:
        """Start the judge, so that the first upload need not wait for it."""
        self._attempt(lambda loaded: loaded.backend.scheme())

    def warm_soon(self) -> None:
        if self._warmed is not self.loaded:
            self._warmed = self.loaded
            self._pools.checks.submit(self.warm)

    def resume(self) -> None:
        """Finish what is waiting. Grades from earlier tests stand until more is asked for."""
        if not self.loaded.service.has_new_tests:
            regrading.retry_failures(self.book)
        self.dispatch()

    def dispatch(self) -> None:
        """Give a thread to each upload that lacks its checks, and to each entry of the queue."""
        with self._lock:
            if self._is_closed:
                return
            for sender in self._gradebook.attempts.senders_with_unchecked_uploads(self.name):
                if sender not in self.checking:  # one each, so that nobody can hold up the rest
                    self.checking[sender] = self._pools.checks.submit(self._check, sender)
            for entry in self._gradebook.queue.entries(self.name):
                if entry.id not in self.grading:
                    self.grading.add(entry.id)
                    self._pools.grading.submit(self._grade, entry)

    def _load(self) -> LoadedAssignment:
        return LoadedAssignment(self._read(), self._gradebook, confined=self._confined)

    def _wait_for_checks(self) -> None:
        """Let the uploads that have come by now go first, since students are waiting for those."""
        with self._lock:
            checks = list(self.checking.values())
        for check in checks:
            with contextlib.suppress(CancelledError, TimeoutError):
                check.exception(_MAX_WAIT_SECONDS)

    def _grade(self, entry: QueueEntry) -> None:
        def grade(loaded: LoadedAssignment) -> None:
            has_failed = loaded.service.grade(entry) is Status.GRADER_ERROR
            if has_failed and entry.submission not in self._retried and self._revive(loaded):
                self._retried.add(entry.submission)
                regrading.retry_failures(self.book)

        self._wait_for_checks()
        is_done = self._attempt(grade)
        with self._lock:
            if is_done and len(self.grading) == 1:
                self.dispatch()  # grading may have queued more, as when the tests are new
            self.grading.discard(entry.id)

    def _check(self, sender: int) -> None:
        attempts, tried = self._gradebook.attempts, set[int]()

        def check(upload: Upload, loaded: LoadedAssignment) -> None:
            result = loaded.service.try_out(upload.attempt.submission, "check")
            if result.status is Status.GRADER_ERROR and self._revive(loaded):
                loaded = self.loaded
                result = loaded.service.try_out(upload.attempt.submission, "check")
            if loaded.service.is_closed:
                raise GraderError("Grading was stopped.")
            attempts.set_checks(upload.attempt.id, replace(result, reason=""))  # it may name a test

        while True:
            with self._lock:
                own = [] if self._is_closed else attempts.uploads([sender])
                if not (due := [u for u in own if not u.checks and u.attempt.id not in tried]):
                    del self.checking[sender]
                    return
            tried.add(due[-1].attempt.id)
            self._attempt(partial(check, due[-1]))

    def _revive(self, loaded: LoadedAssignment) -> bool:
        """Replace a judge that has died. Return whether there is a newer one than `loaded`'s."""
        with contextlib.suppress(GraderError):  # it has been closed already
            if not loaded.backend.is_broken():
                return False
        with self._lock:
            return loaded is not self.loaded or self.reload()

    def _attempt(self, task: Callable[[LoadedAssignment], object]) -> bool:
        """Run a task, and again if its judge is replaced meanwhile. Return whether it worked."""
        while not self._is_closed:
            self.reload_if_changed()
            loaded = self.loaded
            try:
                task(loaded)
            except TestsReplaced:
                with self._lock:
                    if loaded is self.loaded and not self.reload():
                        return False
            except Exception as error:
                if loaded.service.is_closed:
                    continue
                is_explained = isinstance(error, UserError | GraderError)
                self._task_fault = str(error) if is_explained else repr(error)
                if isinstance(error, CannotConfine):
                    raise
                return False
            else:
                self._task_fault = ""
                return True
        return False
