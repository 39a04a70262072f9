"""The Dask back end: passes requests from any thread to the session's event loop."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import TYPE_CHECKING, Any, TypeVar

from autograder.errors import GraderError
from autograder.grading.local import Job
from autograder.judge.job import GradingRequest
from autograder.results import PointScheme, Result

if TYPE_CHECKING:
    from autograder.grading.cluster.session import Session

T = TypeVar("T")

# `concurrency` is asked for once, before the workers are known, so it allows for a large cluster.
_DEFAULT_CONCURRENCY = 512
_STOPPED = "Grading was stopped."


class Cluster:
    """Grades on a Dask cluster. It connects on first use, and is safe to share between threads."""

    def __init__(self, job: Job, address: str, concurrency: int | None = None) -> None:
        self.concurrency = concurrency or _DEFAULT_CONCURRENCY
        self._job, self._address = job, address
        self._session: Session | None = None
        self._thread = ThreadPoolExecutor(1)
        self._runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        self._lock = threading.Lock()
        self._closed = False

    def close(self) -> None:
        """Stop all grading, remove the assignment from the workers and disconnect."""
        with self._lock:
            if self._session and not self._closed:
                self._runner.get_loop().call_soon_threadsafe(self._task.cancel)
                self._thread.submit(self._runner.close)
            self._closed = True
        self._thread.shutdown()

    def scheme(self) -> PointScheme:
        return self._ask(lambda session: session.scheme())

    def run(self, request: GradingRequest) -> Result:
        return self._ask(lambda session: session.grade(request))

    def _ask(self, question: Callable[["Session"], Coroutine[None, None, T]]) -> T:
        """Wait for the answer, or raise what ended the session."""
        with self._lock:
            session = self._started()
            answer = asyncio.run_coroutine_threadsafe(question(session), self._runner.get_loop())
        either: list[Future[Any]] = [answer, self._ended]
        wait(either, return_when=FIRST_COMPLETED)
        if answer.done() and not answer.cancelled() and not self._closed:
            return answer.result()
        error = self._ended.exception()
        raise error if isinstance(error, Exception) else GraderError(_STOPPED)

    def _started(self) -> "Session":
        if self._closed:
            raise GraderError(_STOPPED)
        if not self._session:
            from autograder.grading.cluster.session import Session  # Dask is slow to import

            session, loop = Session(self._job, self._address), self._runner.get_loop()
            self._task = loop.create_task(session.run())
            self._ended = self._thread.submit(loop.run_until_complete, self._task)
            self._session = session
        return self._session
