"""Keeps every usable worker busy as workers come and go. All of it runs in one event loop."""

import asyncio
import contextlib
import sys
import warnings
from collections import Counter
from collections.abc import AsyncIterator
from concurrent.futures import Future
from dataclasses import dataclass

from distributed import Client
from distributed.versions import VersionMismatchWarning

from autograder.course.assignment_files import assignment_files
from autograder.errors import GraderError, UserError
from autograder.grading.cluster import environment
from autograder.grading.cluster.worker_client import WorkerClient, seconds
from autograder.grading.local import Job
from autograder.judge.job import GradingRequest
from autograder.results import PointScheme, Result, Status

_TICK = 0.25
_MAX_WAIT = 600  # seconds without a worker, unless Dask's `no-workers-timeout` is set
_MAX_LOSSES = 4  # workers lost while grading one submission, which may be what kills them
_MAX_FAILED_STARTS = 3  # of one worker
_CONNECTIONS = 1 << 16  # one for each call under way; at Dask's limit a renewal would have to wait
_LOST = "Lost the worker {}: {} Its work will be done again."


@dataclass(eq=False)
class _QueuedJob:
    request: GradingRequest
    result: Future[Result]
    losses: int = 0
    is_second_try: bool = False


class Dispatcher:
    def __init__(self, job: Job, address: str) -> None:
        self.scheme: Future[PointScheme] = Future()
        self._job, self._address = job, address
        self._files, self._environment = assignment_files(job.assignment), environment.describe()
        self._queue: asyncio.Queue[_QueuedJob] = asyncio.Queue()
        self._loops: dict[str, asyncio.Task[None]] = {}  # by worker address
        self._refused: set[str] = set()
        self._holding: set[str] = set()  # the workers that have the assignment
        self._failed_starts: Counter[str] = Counter()
        self._waited = 0.0  # seconds since a worker was last ready
        self._announced_wait = False

    def submit(self, request: GradingRequest, result: Future[Result]) -> None:
        self._queue.put_nowait(_QueuedJob(request, result))

    async def run(self) -> None:
        """Hand out work until cancelled. Raises `UserError` if no usable worker is left."""
        try:
            async with _connected(self._address) as client, asyncio.TaskGroup() as loops:
                while True:
                    async with _scheduler_timeout(self._address):
                        workers: dict[str, int] = await client.nthreads()
                    self._forget_all_but(workers)
                    for worker in workers.keys() - self._loops.keys() - self._refused:
                        loop = self._worker_loop(
                            WorkerClient(client, worker), worker, workers[worker]
                        )
                        self._loops[worker] = loops.create_task(loop)
                    self._check_for_workers(workers)
                    await asyncio.sleep(_TICK)
        except ExceptionGroup as errors:
            raise _first(errors) from None

    def _forget_all_but(self, workers: dict[str, int]) -> None:
        self._refused.intersection_update(workers)
        for worker, loop in list(self._loops.items()):
            if loop.done():
                del self._loops[worker]
            elif worker not in workers and not loop.cancelling():
                loop.cancel()
                if worker in self._holding:
                    _say(_LOST.format(worker, "It left the cluster."))

    def _check_for_workers(self, workers: dict[str, int]) -> None:
        if workers and not self._loops and not self.scheme.done():
            raise UserError(
                f"Every worker at {self._address} was refused, for the reasons above. "
                "Put that right and run this again."
            )
        if self._holding:
            return
        max_wait = seconds("scheduler.no-workers-timeout") or _MAX_WAIT
        if not self._loops and not self._announced_wait:
            _say(f"Waiting up to {max_wait:g} seconds for a worker to join {self._address}.")
            self._announced_wait = True
        self._waited += _TICK
        if self._waited > max_wait:
            raise UserError(
                f"{self._address} has had no worker to grade on for {max_wait:g} seconds. "
                "Start one and run this again. What has been graded is kept."
            )

    async def _worker_loop(self, remote: WorkerClient, worker: str, threads: int) -> None:
        """Check one worker, send it the assignment, and feed it work until it fails or leaves."""
        taken: set[_QueuedJob] = set()
        try:
            await remote.check(self._environment)
            await remote.send(self._job, self._files)
            self._holding.add(worker)
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(remote.keep_lease())
                self._check_same_tests(await remote.scheme())
                self._waited, self._announced_wait = 0, False
                del self._failed_starts[worker]
                for _ in range(threads):
                    tasks.create_task(self._work(remote, taken))
        except* UserError as errors:
            self._refuse(worker, _first(errors))
        except* GraderError as errors:
            self._failed_starts[worker] += 1
            if self._failed_starts[worker] < _MAX_FAILED_STARTS:
                _say(_LOST.format(worker, _first(errors)))
            else:
                self._refuse(worker, _first(errors))
        finally:
            self._holding.discard(worker)
            for queued in taken:  # only now, or this worker's other tasks would take them again
                self._requeue(queued)
            await remote.leave()

    def _check_same_tests(self, scheme: PointScheme) -> None:
        if not self.scheme.done():
            self.scheme.set_result(scheme)
        if odd := set(scheme.tests) ^ set(self.scheme.result().tests):
            raise UserError(
                f"It differs from the first worker over {min(test.id for test in odd)}. "
                "Make that test, and whether it is skipped, the same on every machine."
            )

    def _refuse(self, worker: str, why: Exception) -> None:
        self._refused.add(worker)
        _say(f"Refused the worker {worker}: {why}")

    async def _work(self, remote: WorkerClient, taken: set[_QueuedJob]) -> None:
        while True:
            taken.add(queued := await self._queue.get())
            result = await remote.grade(queued.request)
            taken.remove(queued)
            # A machine that is short of memory, or is being shut down, kills students' processes
            # first, and that looks like their crash.
            if result.status in (Status.REVIEW, Status.GRADER_ERROR) and not queued.is_second_try:
                queued.is_second_try = True
                self._queue.put_nowait(queued)
            else:
                queued.result.set_result(result)

    def _requeue(self, queued: _QueuedJob) -> None:
        queued.losses += 1
        if queued.losses < _MAX_LOSSES:
            self._queue.put_nowait(queued)
        else:
            why = f"A worker was lost each of the {_MAX_LOSSES} times that this was being graded."
            queued.result.set_result(Result(Status.GRADER_ERROR, why))


@contextlib.asynccontextmanager
async def _connected(address: str) -> AsyncIterator[Client]:
    warnings.simplefilter("ignore", VersionMismatchWarning)  # a refusal says it better
    async with contextlib.AsyncExitStack() as stack:
        async with _scheduler_timeout(address):
            client = Client(
                address, asynchronous=True, set_as_default=False, connection_limit=_CONNECTIONS
            )
            await stack.enter_async_context(client)
        yield client


@contextlib.asynccontextmanager
async def _scheduler_timeout(address: str) -> AsyncIterator[None]:
    """Limit a call to the scheduler. Dask would wait for ever on a silent connection."""
    limit = seconds("comm.timeouts.connect")
    try:
        async with asyncio.timeout(limit):
            yield
    except Exception as error:
        why = f"no answer in {limit:g} seconds" if isinstance(error, TimeoutError) else error
        raise UserError(
            f"The Dask scheduler at {address} cannot be reached: {why}. Check the address, that it "
            "is running and the TLS settings, and run this again."
        ) from error


def _first(errors: Exception) -> Exception:
    return _first(errors.exceptions[0]) if isinstance(errors, ExceptionGroup) else errors


def _say(message: str) -> None:
    print(message, file=sys.stderr)
