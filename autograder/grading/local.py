"""The back end that grades on this machine: a judge process, and a worker for each core."""

import threading

from autograder.errors import GraderError
from autograder.grading.capacity import default_jobs
from autograder.grading.launch import launch_judge
from autograder.judge.job import GradingRequest, Purpose
from autograder.judge.job import Job as Job
from autograder.notebook import Notebook
from autograder.results import PointScheme, Result, Status
from autograder.sandbox import forkserver
from autograder.submissions.selection import Submission


class LocalBackend:
    """Nothing starts until something is asked. Any number of threads may ask."""

    def __init__(
        self,
        job: Job,
        concurrency: int | None = None,
        launched: forkserver.ForkServer | None = None,
    ) -> None:
        self.concurrency = concurrency or default_jobs(job.assignment.limits.memory_mb)
        self._job = job
        if launched and job.assignment.python:  # it was started in ours, before that was known
            threading.Thread(target=launched.close, daemon=True).start()
            launched = None
        self._server = launched
        self._greeting: PointScheme | Exception | None = None
        self._idle: list[forkserver.Child] = []
        self._lock = threading.Lock()

    def close(self) -> None:
        """Also ends whatever is being graded."""
        self._greeting = GraderError("Grading was stopped.")
        if self._server:
            self._server.close()
        for worker in self._idle:
            worker.close()

    def scheme(self) -> PointScheme:
        with self._lock:
            self._greeting = greeting = self._greeting or self._start()
        if isinstance(greeting, Exception):
            raise greeting
        return greeting

    def _start(self) -> PointScheme | Exception:
        self._server = self._server or launch_judge(self._job.assignment.python)
        try:
            forkserver.send(self._server.control, self._job)
            return forkserver.receive_trusted(self._server.control)  # type: ignore[no-any-return]
        except forkserver.GONE:
            why = "The judge stopped while it was loading the tests."
            if python := self._job.assignment.python:
                why += f" Check that {python} can import pandas and matplotlib.pyplot."
            return GraderError(why)

    def is_broken(self) -> bool:
        """Whether even an empty notebook fails, as when the system has killed the warm parent."""
        nothing = Submission(Notebook(()), {})
        return self.grade(nothing, purpose="check").status is Status.GRADER_ERROR

    def grade(
        self,
        submission: Submission,
        question: str | None = None,
        *,
        purpose: Purpose = "grade",
        variant: int = 0,
    ) -> Result:
        return self.run(GradingRequest(submission, question, purpose, variant))

    def run(self, request: GradingRequest) -> Result:
        self.scheme()
        assert self._server
        with self._lock:
            worker = self._idle.pop() if self._idle else self._server.fork()
        try:
            forkserver.send(worker.channel, request)
            result: Result = forkserver.receive_trusted(worker.channel)
        except forkserver.GONE:
            result = Result(Status.GRADER_ERROR, "The judge stopped while it was grading this.")
        if result.status is Status.GRADER_ERROR:  # trust that worker with nobody else
            worker.close()
        else:
            self._idle.append(worker)
        return result
