"""Makes the calls of worker.py on one Dask worker, from the command's process."""

import asyncio
import contextlib
import uuid
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, TypeVar

import dask.config
from dask.utils import parse_timedelta
from distributed import Client

from autograder.errors import GraderError, UserError
from autograder.grading.cluster import environment, worker
from autograder.grading.local import Job
from autograder.judge.job import GradingRequest
from autograder.results import PointScheme, Result

T = TypeVar("T")

_LEAVING_SECONDS = 5
_REMEDY = "Install the same Python, packages and grader there, and restart it."


def seconds(setting: str) -> float:
    """One of Dask's time-outs, or 0 if it is not set."""
    return float(parse_timedelta(dask.config.get(f"distributed.{setting}", 0) or 0))


class WorkerClient:
    """Calls raise `UserError` if the worker is unusable, or `GraderError` if it may recover."""

    def __init__(self, client: Client, address: str) -> None:
        self._client, self._address, self._key = client, address, uuid.uuid4().hex
        self._lease = seconds("scheduler.locks.lease-timeout")

    async def check(self, ours: environment.Environment) -> None:
        if found := environment.differences(ours, await self._call(worker.describe)):
            raise UserError(f"{found}. {_REMEDY}")

    async def send(self, job: Job, files: dict[Path, bytes]) -> None:
        await self._call(worker.receive, self._key, job, files, self._lease)

    async def keep_lease(self) -> None:
        """Renew the lease until cancelled. Without that, the worker deletes the assignment."""
        while True:
            await self._call(worker.renew, self._key, self._lease)
            await asyncio.sleep(self._lease / 4)

    async def scheme(self) -> PointScheme:
        return await self._call(worker.scheme, self._key)

    async def grade(self, request: GradingRequest) -> Result:
        return await self._call(worker.grade, self._key, request)

    async def leave(self) -> None:
        with contextlib.suppress(GraderError, UserError, TimeoutError):  # the lease will run out
            await asyncio.wait_for(self._call(worker.leave, self._key), _LEAVING_SECONDS)

    async def _call(self, call: Callable[..., Awaitable[T]], *arguments: Any) -> T:
        try:
            replies = await self._client.run(
                worker.answer, call, *arguments, workers=[self._address]
            )
        except OSError as error:
            raise GraderError("The connection to it broke.") from error
        except Exception as error:
            raise UserError(f"It cannot run the grader: {error}. {_REMEDY}") from error
        reply: T | Exception = replies[self._address]
        if isinstance(reply, Exception):
            raise reply
        return reply
