"""Brings the gradebook up to date with a class's submissions, grading only what it lacks."""

import contextlib
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace

from autograder.batch.fingerprint import fingerprint
from autograder.batch.judges import Job, Panel
from autograder.gradebook.standing import ClassResults, derive
from autograder.gradebook.store import Gradebook, Key
from autograder.results import Result, printable
from autograder.submissions import submission
from autograder.submissions.discover import Delivery
from autograder.submissions.sources import Unusable


def update(
    gradebook: Gradebook,
    job: Job,
    judges: Panel,
    deliveries: list[Delivery],
    *,
    edition: str,
    progress: Callable[[], None],
) -> ClassResults:
    assignment, version = job.assignment, fingerprint(job)
    cores = threading.Semaphore(judges.width)  # the other threads read and store meanwhile
    name, students = assignment.name, {delivery.student for delivery in deliveries}
    lock, stopping = threading.Lock(), threading.Event()

    def settle(key: Key, files: submission.Files, result: Result | None = None) -> bool:
        """Whether the gradebook had the result already."""
        with lock:
            stored = gradebook.result(*key, version)
        if stored and result in (None, stored):
            return True
        try:
            if not result:
                work = submission.choose(files, assignment.brief)
                with cores:
                    result = judges.grade(work)
        except Unusable as flaw:
            result = _no_score(flaw)
        with lock:
            if not stopping.is_set():
                gradebook.add_result(key, files, version, result)
        return False

    def receive(delivery: Delivery) -> tuple[Key, bool]:
        try:
            files, result = submission.unpack(delivery), None
        except Unusable as flaw:
            files, result = {}, _no_score(flaw)
        key = name, delivery.student, submission.digest(files)
        return key, settle(key, files, result)

    def regrade(key: Key) -> None:
        with lock:
            files = gradebook.files(key)
        settle(key, files)

    # The judges close first, which frees the threads that are waiting for them.
    with ThreadPoolExecutor(judges.width + 2) as pool, contextlib.closing(judges):
        try:
            gradebook.add_rubric(version, gradebook.rubric(version) or judges.rubric())
            futures = [pool.submit(receive, delivery) for delivery in deliveries]
            for future in as_completed(futures):
                future.result()
                progress()
            keys, reused = zip(*(future.result() for future in futures), strict=True)
            rivals: list[Key] = []  # earlier attempts, which this download may no longer hold
            if assignment.settings.assignments[name].attempt == "best":
                earlier = {each.key for each in gradebook.attempts(name, edition)}.difference(keys)
                rivals = [key for key in earlier if key[1] in students]
                list(pool.map(regrade, rivals))
        finally:
            stopping.set()
            pool.shutdown(wait=False, cancel_futures=True)
    origins = [(key, delivery.origin) for key, delivery in zip(keys, deliveries, strict=True)]
    gradebook.finish_run(origins, rivals, version, edition)
    return replace(derive(gradebook, assignment, students.__contains__), reused=sum(reused))


def _no_score(flaw: Unusable) -> Result:
    return Result(flaw.status, printable(str(flaw)))
