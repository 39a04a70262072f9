"""What runs on a Dask worker: the plugin, the scheduler's calls that set it up, and the tasks."""

import asyncio
import pickle
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

import dask.config
from distributed import Reschedule, Worker, WorkerPlugin, get_worker

from autograder.course.assignment_files import assignment_files
from autograder.errors import GraderError, UserError
from autograder.grading.cluster import environment
from autograder.grading.cluster.workspace import WorkerWorkspace
from autograder.judge.job import GradingRequest, Job
from autograder.results import PointScheme, Result


class GraderPlugin(WorkerPlugin):
    """Holds one command's assignment, with its judge and warm parent, on one worker."""

    def __init__(self, name: str, job: Job) -> None:
        self.name, self._job, self._files = name, job, assignment_files(job.assignment)
        self.is_ready = False

    def setup(self, worker: Worker) -> None:
        self._worker, files, self._files = worker, self._files, {}
        scratch = Path(worker.local_directory)
        self.workspace = WorkerWorkspace(self._job, files, scratch, _secrets(worker))
        # Not `set_resources`, which would tell the scheduler before the worker has been admitted.
        for resources in (worker.state.total_resources, worker.state.available_resources):
            resources.setdefault(self.name, worker.state.nthreads)

    async def teardown(self, worker: Worker) -> None:
        self.is_ready = False
        await asyncio.to_thread(self.workspace.close)

    async def start_judge(self) -> PointScheme:
        scheme = await asyncio.to_thread(self.workspace.scheme)
        self.is_ready = True
        return scheme

    def grade(self, request: GradingRequest) -> Result:
        """If the judge has broken, tell the scheduler, and raise so that Dask tries again."""
        try:
            return self.workspace.grade(request)
        except Exception as error:
            if self.is_ready:
                self.is_ready = False
                self._worker.log_event(self.name, (self._worker.contact_address, str(error)))
            raise GraderError(str(error)) from None


def grade(name: str, request: GradingRequest) -> Result:
    """The task that grades one notebook."""
    return _ready_plugin(name).grade(request)


def point_scheme(name: str) -> PointScheme:
    """The task that asks what the tests are worth."""
    return _ready_plugin(name).workspace.scheme()


async def answer(
    call: Callable[..., Awaitable[object]], *arguments: Any, dask_worker: Worker
) -> object:
    """Run one of the calls below, and return any error: Dask logs the arguments if it raises."""
    try:
        return await call(dask_worker, *arguments)
    except UserError as error:
        return error
    except Exception as error:
        return GraderError(str(error) or repr(error))


async def describe(worker: Worker, course_python: Path | None) -> environment.Environment:
    return await asyncio.to_thread(environment.describe, course_python)


async def install(worker: Worker, pickled_plugin: bytes) -> None:
    """This replaces an earlier plugin of the same command."""
    await worker.plugin_add(plugin=pickle.loads(pickled_plugin), catch_errors=False)


async def start_judge(worker: Worker, name: str) -> PointScheme:
    plugin = worker.plugins[name]
    assert isinstance(plugin, GraderPlugin)
    return await plugin.start_judge()


async def uninstall(worker: Worker, name: str) -> None:
    await worker.plugin_remove(name=name)


def _ready_plugin(name: str) -> GraderPlugin:
    """Hand the task back to the scheduler if the judge broke while it waited here."""
    plugin = get_worker().plugins.get(name)
    if not (isinstance(plugin, GraderPlugin) and plugin.is_ready):
        raise Reschedule
    return plugin


def _secrets(worker: Worker) -> list[Path]:
    """List what students must not read here: Dask's settings, keys and scratch folders."""
    roles = [worker.security.get_tls_config_for_role(r) for r in ("client", "scheduler", "worker")]
    keys = [role[part] for role in roles for part in ("cert", "key") if role[part]]
    paths = Path(worker.local_directory).parent, *dask.config.paths, *keys
    return [Path(path).absolute() for path in paths]
