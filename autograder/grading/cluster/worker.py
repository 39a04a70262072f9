"""The calls that a Dask worker answers.

`key` names a workspace, which is removed unless the command keeps renewing its lease.
"""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

import dask.config
from distributed import Worker

from autograder.errors import GraderError, UserError
from autograder.grading.cluster import environment
from autograder.grading.cluster.workspace import WorkerWorkspace
from autograder.grading.local import Job
from autograder.judge.job import GradingRequest
from autograder.results import PointScheme, Result

_workspaces: dict[str, WorkerWorkspace] = {}
_leases: dict[str, asyncio.TimerHandle] = {}


async def answer(call: Callable[..., Awaitable[Any]], *arguments: Any, dask_worker: Worker) -> Any:
    """Run `call`, and return any error, because Dask logs the arguments of a call that raises."""
    try:
        return await call(dask_worker, *arguments)
    except UserError as error:
        return error
    except Exception as error:
        return GraderError(str(error) or repr(error))


async def describe(worker: Worker) -> environment.Environment:
    return await asyncio.to_thread(environment.describe)


async def receive(
    worker: Worker, key: str, job: Job, files: dict[Path, bytes], lease: float
) -> None:
    scratch = Path(worker.local_directory)
    _workspaces[key] = await asyncio.to_thread(
        WorkerWorkspace, job, files, scratch, _secrets(worker)
    )
    await renew(worker, key, lease)


async def renew(worker: Worker, key: str, lease: float) -> None:
    _workspace(key)
    if key in _leases:
        _leases[key].cancel()
    _leases[key] = asyncio.get_running_loop().call_later(lease, _clear, key)


async def scheme(worker: Worker, key: str) -> PointScheme:
    return await asyncio.to_thread(_workspace(key).scheme)


async def grade(worker: Worker, key: str, request: GradingRequest) -> Result:
    """Grade in the worker's own thread pool, so that two runs at once share its cores."""
    loop = asyncio.get_running_loop()
    return await loop.run_in_executor(worker.executor, _workspace(key).grade, request)


async def leave(worker: Worker, key: str) -> None:
    if key in _workspaces:
        await _clear(key)


def _clear(key: str) -> Awaitable[None]:
    _leases.pop(key).cancel()
    return asyncio.get_running_loop().run_in_executor(None, _workspaces.pop(key).close)


def _workspace(key: str) -> WorkerWorkspace:
    if key not in _workspaces:
        raise GraderError("It no longer has the assignment.")
    return _workspaces[key]


def _secrets(worker: Worker) -> list[Path]:
    """List what students must not read here: Dask's settings, keys and scratch folders."""
    roles = [worker.security.get_tls_config_for_role(r) for r in ("client", "scheduler", "worker")]
    keys = [role[part] for role in roles for part in ("cert", "key") if role[part]]
    paths = Path(worker.local_directory).parent, *dask.config.paths, *keys
    return [Path(path).absolute() for path in paths]
