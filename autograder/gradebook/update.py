"""Brings the gradebook up to date with a class's submissions, grading only what it lacks."""

import contextlib
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed

from autograder.gradebook.store import Gradebook, Key
from autograder.grading.backend import GradingBackend
from autograder.grading.cache_keys import fingerprint
from autograder.judge.job import GradingRequest, Job
from autograder.results import Result, printable
from autograder.submissions import selection
from autograder.submissions.archives import Unusable
from autograder.submissions.discovery import RawSubmission
from autograder.submissions.selection import Files


class Grading:
    """Grades attempts and stores each result as it comes. Any number of threads may use it."""

    def __init__(self, gradebook: Gradebook, job: Job, judges: GradingBackend) -> None:
        self.version = fingerprint(job)
        self.is_closed = False
        self._gradebook, self._assignment, self._judges = gradebook, job.assignment, judges
        self._turns = threading.Semaphore(
            judges.concurrency
        )  # other threads read and store meanwhile

    def close(self) -> None:
        """What is being graded is dropped, rather than stored as a failure."""
        self.is_closed = True
        self._judges.close()

    def prepare(self) -> None:
        if not self._gradebook.rubric(self.version):
            self._gradebook.add_rubric(self.version, self._judges.rubric())

    def unpack(self, delivery: RawSubmission) -> tuple[Key, Files, Result | None]:
        """With its result, if it cannot even be unpacked."""
        try:
            files, result = selection.unpack(delivery), None
        except Unusable as flaw:
            files, result = {}, _no_score(flaw)
        return (self._assignment.name, delivery.student, selection.digest(files)), files, result

    def settle(self, key: Key, files: Files | None = None, result: Result | None = None) -> bool:
        """See that it has a result. Returns whether it had that already."""
        stored = self._gradebook.result(*key, self.version)
        if stored and result in (None, stored):
            return True
        files = self._gradebook.files(key) if files is None else files
        try:
            if not result:
                work = selection.choose(files, self._assignment.signature)
                with self._turns:
                    result = self._judges.run(GradingRequest(work))
        except Unusable as flaw:
            result = _no_score(flaw)
        if not self.is_closed:
            self._gradebook.add_result(key, files, self.version, result)
        return False


def update(
    gradebook: Gradebook,
    job: Job,
    judges: GradingBackend,
    deliveries: list[RawSubmission],
    *,
    edition: str,
    progress: Callable[[], None],
) -> int:
    """Returns how many of the results were there already."""
    name, students = job.assignment.name, {delivery.student for delivery in deliveries}
    grading = Grading(gradebook, job, judges)

    def receive(delivery: RawSubmission) -> tuple[Key, bool]:
        key, files, result = grading.unpack(delivery)
        return key, grading.settle(key, files, result)

    # The judges close first, which frees the threads that are waiting for them.
    with ThreadPoolExecutor(judges.concurrency + 2) as pool, contextlib.closing(grading):
        try:
            grading.prepare()
            futures = [pool.submit(receive, delivery) for delivery in deliveries]
            for future in as_completed(futures):
                future.result()
                progress()
            keys, reused = zip(*(future.result() for future in futures), strict=True)
            rivals: list[Key] = []  # earlier attempts, which this download may no longer hold
            if job.assignment.options.attempt == "best":
                earlier = {each.key for each in gradebook.attempts(name)}.difference(keys)
                rivals = [key for key in earlier if key[1] in students]
                list(pool.map(grading.settle, rivals))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
    origins = [(key, delivery.origin) for key, delivery in zip(keys, deliveries, strict=True)]
    gradebook.finish_run(origins, rivals, grading.version, edition)
    return sum(reused)


def _no_score(flaw: Unusable) -> Result:
    return Result(flaw.status, printable(str(flaw)))
