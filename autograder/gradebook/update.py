"""Brings the gradebook up to date with a class's submissions, grading only what it lacks."""

import contextlib
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass

from autograder.batch.fingerprint import fingerprint
from autograder.batch.judges import Job, Judges
from autograder.gradebook.store import Gradebook
from autograder.results import Result, Rubric, printable
from autograder.submissions import submission
from autograder.submissions.discover import Delivery
from autograder.submissions.sources import Unusable


@dataclass(frozen=True)
class ClassResults:
    title: str
    rubric: Rubric
    results: dict[str, Result]  # by student, in order
    reused: int

    @property
    def totals(self) -> list[float]:
        """Of those who have a score."""
        totals = map(self.rubric.total, self.results.values())
        return [total for total in totals if total is not None]


def update(
    gradebook: Gradebook,
    job: Job,
    deliveries: list[Delivery],
    *,
    jobs: int,
    progress: Callable[[], None],
) -> ClassResults:
    name, version = job.assignment.name, fingerprint(job)
    judges, lock, stopping = Judges(job), threading.Lock(), threading.Event()

    def settle(delivery: Delivery) -> tuple[Result, bool]:
        files: submission.Files = {}
        result = None
        try:
            files = submission.unpack(delivery)
        except Unusable as flaw:
            result = _no_score(flaw)
        attempt = name, delivery.student, submission.digest(files)
        with lock:
            stored = gradebook.result(*attempt, version)
        if stored and result in (None, stored):
            return stored, True
        try:
            result = result or judges.grade(submission.choose(files, name, job.assignment.answers))
        except Unusable as flaw:
            result = _no_score(flaw)
        with lock:
            if not stopping.is_set():
                gradebook.add_result(attempt, files, version, result)
        return result, False

    # The judges close first, which frees the threads that are waiting for them.
    with ThreadPoolExecutor(jobs) as pool, contextlib.closing(judges):
        try:
            rubric = gradebook.rubric(version) or judges.rubric()
            gradebook.add_rubric(version, rubric)
            futures = [pool.submit(settle, delivery) for delivery in deliveries]
            for future in as_completed(futures):
                future.result()
                progress()
        finally:
            stopping.set()
            pool.shutdown(wait=False, cancel_futures=True)
    results = {d.student: f.result()[0] for d, f in zip(deliveries, futures, strict=True)}
    return ClassResults(job.assignment.title, rubric, results, sum(f.result()[1] for f in futures))


def _no_score(flaw: Unusable) -> Result:
    return Result(flaw.status, printable(str(flaw)))
