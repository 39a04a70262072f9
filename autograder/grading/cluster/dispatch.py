"""Keeps every fit worker busy as workers come and go. All of it runs in one event loop."""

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
from autograder.grading.cluster.link import Link, seconds
from autograder.grading.local import Job
from autograder.results import PointScheme, Result, Status
from autograder.submissions.selection import Submission

_TICK = 0.25
_PATIENCE = 600  # seconds without a worker, unless Dask's `no-workers-timeout` is set
_MAX_LOSSES = 4  # of workers under one submission, which may be what ends them
_MAX_FALSE_STARTS = 3  # of one worker
_CONNECTIONS = 1 << 16  # one for each call under way; at Dask's limit a renewal would have to wait
_LOST = "Lost the worker {}: {} Its work will be done again."


@dataclass(eq=False)
class _Ticket:
    submission: Submission
    result: Future[Result]
    losses: int = 0
    is_second_try: bool = False


class Dispatcher:
    def __init__(self, job: Job, address: str) -> None:
        self.rubric: Future[PointScheme] = Future()
        self._job, self._address = job, address
        self._files, self._environment = assignment_files(job.assignment), environment.describe()
        self._tickets: asyncio.Queue[_Ticket] = asyncio.Queue()
        self._shifts: dict[str, asyncio.Task[None]] = {}  # by worker, as are the next three
        self._refused: set[str] = set()
        self._holding: set[str] = set()  # the assignment
        self._false_starts: Counter[str] = Counter()
        self._waited = 0.0  # with no worker, since one was last ready
        self._has_said_so = False

    def submit(self, submission: Submission, result: Future[Result]) -> None:
        self._tickets.put_nowait(_Ticket(submission, result))

    async def run(self) -> None:
        """Until it is cancelled, or there is nobody left to grade."""
        try:
            async with _connected(self._address) as client, asyncio.TaskGroup() as shifts:
                while True:
                    async with _answering(self._address):
                        workers: dict[str, int] = await client.nthreads()
                    self._forget_all_but(workers)
                    for worker in workers.keys() - self._shifts.keys() - self._refused:
                        shift = self._shift(Link(client, worker), worker, workers[worker])
                        self._shifts[worker] = shifts.create_task(shift)
                    self._check_prospects(workers)
                    await asyncio.sleep(_TICK)
        except ExceptionGroup as errors:
            raise _first(errors) from None

    def _forget_all_but(self, workers: dict[str, int]) -> None:
        self._refused.intersection_update(workers)
        for worker, shift in list(self._shifts.items()):
            if shift.done():
                del self._shifts[worker]
            elif worker not in workers and not shift.cancelling():
                shift.cancel()
                if worker in self._holding:
                    _say(_LOST.format(worker, "It left the cluster."))

    def _check_prospects(self, workers: dict[str, int]) -> None:
        if workers and not self._shifts and not self.rubric.done():
            raise UserError(
                f"Every worker at {self._address} was refused, for the reasons above. "
                "Put that right and run this again."
            )
        if self._holding:
            return
        patience = seconds("scheduler.no-workers-timeout") or _PATIENCE
        if not self._shifts and not self._has_said_so:
            _say(f"Waiting up to {patience:g} seconds for a worker to join {self._address}.")
            self._has_said_so = True
        self._waited += _TICK
        if self._waited > patience:
            raise UserError(
                f"{self._address} has had no worker to grade on for {patience:g} seconds. "
                "Start one and run this again. What has been graded is kept."
            )

    async def _shift(self, link: Link, worker: str, threads: int) -> None:
        """One worker's time with us, from its check until it fails or leaves."""
        taken: set[_Ticket] = set()
        try:
            await link.check(self._environment)
            await link.send(self._job, self._files)
            self._holding.add(worker)
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(link.hold())
                self._agree(await link.rubric())
                self._waited, self._has_said_so = 0, False
                del self._false_starts[worker]
                for _ in range(threads):
                    tasks.create_task(self._work(link, taken))
        except* UserError as errors:
            self._refuse(worker, _first(errors))
        except* GraderError as errors:
            self._false_starts[worker] += 1
            if self._false_starts[worker] < _MAX_FALSE_STARTS:
                _say(_LOST.format(worker, _first(errors)))
            else:
                self._refuse(worker, _first(errors))
        finally:
            self._holding.discard(worker)
            for ticket in taken:  # no sooner, or its other threads would take them and fail too
                self._hand_back(ticket)
            await link.leave()

    def _agree(self, rubric: PointScheme) -> None:
        if not self.rubric.done():
            self.rubric.set_result(rubric)
        if odd := set(rubric.tests) ^ set(self.rubric.result().tests):
            raise UserError(
                f"It differs from the first worker over {min(test.id for test in odd)}. "
                "Make that test, and whether it is skipped, the same on every machine."
            )

    def _refuse(self, worker: str, why: Exception) -> None:
        self._refused.add(worker)
        _say(f"Refused the worker {worker}: {why}")

    async def _work(self, link: Link, taken: set[_Ticket]) -> None:
        while True:
            taken.add(ticket := await self._tickets.get())
            result = await link.grade(ticket.submission)
            taken.remove(ticket)
            # A machine that is short of memory, or is being shut down, kills students' processes
            # first, and that looks like their crash.
            if result.status in (Status.REVIEW, Status.GRADER_ERROR) and not ticket.is_second_try:
                ticket.is_second_try = True
                self._tickets.put_nowait(ticket)
            else:
                ticket.result.set_result(result)

    def _hand_back(self, ticket: _Ticket) -> None:
        ticket.losses += 1
        if ticket.losses < _MAX_LOSSES:
            self._tickets.put_nowait(ticket)
        else:
            why = f"A worker was lost each of the {_MAX_LOSSES} times that this was being graded."
            ticket.result.set_result(Result(Status.GRADER_ERROR, why))


@contextlib.asynccontextmanager
async def _connected(address: str) -> AsyncIterator[Client]:
    warnings.simplefilter("ignore", VersionMismatchWarning)  # a refusal says it better
    async with contextlib.AsyncExitStack() as stack:
        async with _answering(address):
            client = Client(
                address, asynchronous=True, set_as_default=False, connection_limit=_CONNECTIONS
            )
            await stack.enter_async_context(client)
        yield client


@contextlib.asynccontextmanager
async def _answering(address: str) -> AsyncIterator[None]:
    """Dask would wait for ever for something that accepts a connection and says nothing."""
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
