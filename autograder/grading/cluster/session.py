"""One command's connection to the scheduler, and its tasks. All of it runs in one event loop."""

import asyncio
import contextlib
import sys
import time
import uuid
import warnings
from collections.abc import AsyncIterator, Callable
from concurrent.futures import CancelledError
from typing import Any, TypeVar

import dask.config
from dask.utils import parse_timedelta
from distributed import Client, KilledWorker
from distributed.scheduler import NoValidWorkerError, NoWorkerError
from distributed.versions import VersionMismatchWarning

from autograder.errors import GraderError, UserError
from autograder.grading.cluster import environment, scheduler, worker
from autograder.judge.job import GradingRequest, Job
from autograder.results import PointScheme, Result, Status

T = TypeVar("T")

_TICK = 0.25
_MAX_WAIT = 600  # seconds without a worker, unless Dask's `no-workers-timeout` is set
_LEAVING_SECONDS = 5
_RETRIES = 3  # of a task whose judge broke: as many as Dask allows one whose worker dies


class Session:
    def __init__(self, job: Job, address: str) -> None:
        self._job, self._address, self._name = job, address, f"autograder-{uuid.uuid4().hex}"
        self._is_open = asyncio.Event()

    async def run(self) -> None:
        """Stay connected until cancelled. Raises `UserError` if grading cannot go on."""
        warnings.simplefilter("ignore", VersionMismatchWarning)  # a refusal says it better
        warnings.filterwarnings("ignore", "Sending large graph")  # which is a submission
        async with contextlib.AsyncExitStack() as stack:
            async with self._scheduler_timeout():
                self._client = Client(self._address, asynchronous=True, set_as_default=False)
                await stack.enter_async_context(self._client)
            await self._check_scheduler()
            await self._send_assignment()
            stack.push_async_callback(self._remove_assignment)
            stack.callback(self._is_open.clear)
            self._is_open.set()
            await self._watch()

    async def scheme(self) -> PointScheme:
        try:
            return await self._compute(worker.point_scheme)
        except KilledWorker:
            raise GraderError("Each worker that was asked about the tests was lost.") from None

    async def grade(self, request: GradingRequest) -> Result:
        try:
            result = await self._compute(worker.grade, request)
            # A machine that is short of memory, or is being shut down, kills students' processes
            # first, and that looks like their crash.
            if result.status in (Status.REVIEW, Status.GRADER_ERROR):
                result = await self._compute(worker.grade, request)
        except KilledWorker as error:
            return _lost(error.allowed_failures + 1)
        except GraderError:
            return _lost(_RETRIES + 1)
        return result

    async def _compute(self, task: Callable[..., T], *arguments: object) -> T:
        await self._is_open.wait()
        options: dict[str, Any] = {"resources": {self._name: 1}, "retries": _RETRIES, "pure": False}
        while True:
            try:
                future = self._client.submit(task, self._name, *arguments, **options)
                result: T = await future
                return result
            except KilledWorker as error:
                # Dask also blames every task that was only waiting its turn on the lost workers.
                if error.task in error.last_worker.executing:
                    raise
            except (NoWorkerError, NoValidWorkerError) as error:
                raise self._no_workers(error.timeout) from None
            except (CancelledError, OSError) as error:
                await self._is_open.wait()  # if we closed it, `run` is raising the reason
                raise self._unreachable("the connection broke") from error

    async def _check_scheduler(self) -> None:
        """The scheduler unpickles each task and runs a plugin, so it needs this grader too."""
        async with self._scheduler_timeout():
            try:
                theirs = await self._client.run_on_scheduler(environment.describe_grader)
                fault = environment.differences(environment.describe_grader(), theirs)
            except (ImportError, AttributeError) as error:
                fault = str(error)
        if fault:
            raise UserError(
                f"The scheduler at {self._address} cannot run the grader: {fault}. "
                f"{environment.REMEDY}"
            )

    async def _send_assignment(self) -> None:
        admission = scheduler.Admission(self._name, self._client.id, self._job)
        try:
            await self._client.register_plugin(admission)  # which takes as long as the data does
        except OSError as error:
            raise self._unreachable(error) from error

    async def _remove_assignment(self) -> None:
        """The scheduler does this anyway once the connection ends, but without our waiting."""
        with contextlib.suppress(Exception):
            async with asyncio.timeout(_LEAVING_SECONDS):
                await self._client.run_on_scheduler(scheduler.finish, self._name)

    async def _watch(self) -> None:
        """Pass on the scheduler's news, and give up when no worker is left or likely to come."""
        max_wait = _seconds("scheduler.no-workers-timeout") or _MAX_WAIT
        waiting_since = None
        while True:
            async with self._scheduler_timeout():
                news = await self._client.run_on_scheduler(scheduler.news, self._name)
            for message in news.messages:
                _say(message)
            if news.is_hopeless:
                raise UserError(
                    f"Every worker at {self._address} was refused, for the reasons above. "
                    "Put that right and run this again."
                )
            if news.has_workers:
                waiting_since = None
            elif waiting_since is None:
                waiting_since = time.monotonic()
                _say(f"Waiting up to {max_wait:g} seconds for a worker to join {self._address}.")
            elif time.monotonic() - waiting_since > max_wait:
                raise self._no_workers(max_wait)
            await asyncio.sleep(_TICK)

    @contextlib.asynccontextmanager
    async def _scheduler_timeout(self) -> AsyncIterator[None]:
        """Limit a call to the scheduler. Dask would wait for ever on a silent connection."""
        limit = _seconds("comm.timeouts.connect")
        try:
            async with asyncio.timeout(limit):
                yield
        except Exception as error:
            why = f"no answer in {limit:g} seconds" if isinstance(error, TimeoutError) else error
            raise self._unreachable(why) from error

    def _unreachable(self, why: object) -> UserError:
        return UserError(
            f"The Dask scheduler at {self._address} cannot be reached: {why}. Check the address, "
            "that it is running and the TLS settings, and run this again."
        )

    def _no_workers(self, seconds: float) -> UserError:
        return UserError(
            f"{self._address} has had no worker to grade on for {seconds:g} seconds. "
            "Start one and run this again. What has been graded is kept."
        )


def _lost(times: int) -> Result:
    why = f"A worker was lost each of the {times} times that this was being graded."
    return Result(Status.GRADER_ERROR, why)


def _seconds(setting: str) -> float:
    """One of Dask's time-outs, or 0 if it is not set."""
    return float(parse_timedelta(dask.config.get(f"distributed.{setting}", 0) or 0))


def _say(message: str) -> None:
    print(message, file=sys.stderr)
