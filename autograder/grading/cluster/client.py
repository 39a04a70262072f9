"""The Dask back end: passes requests from any thread to the dispatcher's event loop."""

import asyncio
import threading
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import TYPE_CHECKING, Any, TypeVar

from autograder.errors import GraderError
from autograder.grading.local import Job
from autograder.judge.job import GradingRequest
from autograder.results import PointScheme, Result

if TYPE_CHECKING:
    from autograder.grading.cluster.dispatch import Dispatcher

T = TypeVar("T")

# `concurrency` is asked for once, before the workers are known, so it allows for a large cluster.
_DEFAULT_CONCURRENCY = 512
_STOPPED = "Grading was stopped."


class Cluster:
    """Grades on a Dask cluster. It connects on first use, and is safe to share between threads."""

    def __init__(self, job: Job, address: str, concurrency: int | None = None) -> None:
        self.concurrency = concurrency or _DEFAULT_CONCURRENCY
        self._job, self._address = job, address
        self._dispatcher: Dispatcher | None = None
        self._thread = ThreadPoolExecutor(1)
        self._runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        self._lock = threading.Lock()
        self._closed = False

    def close(self) -> None:
        """Stop all grading, remove the assignment from the workers and disconnect."""
        with self._lock:
            if self._dispatcher and not self._closed:
                self._runner.get_loop().call_soon_threadsafe(self._task.cancel)
                self._thread.submit(self._runner.close)
            self._closed = True
        self._thread.shutdown()

    def scheme(self) -> PointScheme:
        with self._lock:
            scheme = self._started().scheme
        return self._wait(scheme)

    def run(self, request: GradingRequest) -> Result:
        result: Future[Result] = Future()
        with self._lock:
            submit = self._started().submit
            self._runner.get_loop().call_soon_threadsafe(submit, request, result)
        return self._wait(result)

    def _started(self) -> "Dispatcher":
        if self._closed:
            raise GraderError(_STOPPED)
        if not self._dispatcher:
            from autograder.grading.cluster.dispatch import Dispatcher  # Dask is slow to import

            dispatcher, loop = Dispatcher(self._job, self._address), self._runner.get_loop()
            self._task = loop.create_task(dispatcher.run())
            self._ended = self._thread.submit(loop.run_until_complete, self._task)
            self._dispatcher = dispatcher
        return self._dispatcher

    def _wait(self, answer: Future[T]) -> T:
        either: list[Future[Any]] = [answer, self._ended]
        wait(either, return_when=FIRST_COMPLETED)
        if answer.done():
            return answer.result()
        error = self._ended.exception()
        raise error if isinstance(error, Exception) else GraderError(_STOPPED)
