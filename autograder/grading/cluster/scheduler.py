"""What runs on Dask's scheduler: the plugin that decides which workers may grade.

Dask's own way to register a worker plugin would send the tests to every worker unchecked, stop
a late one that lacks the grader from starting, and outlive a command that is killed.
"""

import asyncio
import contextlib
import pickle
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, TypeVar, cast

from distributed import Scheduler, SchedulerPlugin
from distributed.protocol.serialize import deserialize

from autograder.errors import GraderError, UserError
from autograder.grading.cluster import environment, worker
from autograder.judge.job import Job
from autograder.results import PointScheme

T = TypeVar("T")

_MAX_FAILED_STARTS = 3  # in a row, of one worker


@dataclass(frozen=True)
class News:
    messages: list[str]  # since the command last asked
    has_workers: bool  # that grade, or are getting ready to
    is_hopeless: bool  # whether every worker was refused before any was admitted


class Admission(SchedulerPlugin):
    """Admits workers to one command's tasks as they come, and clears them when the command goes."""

    def __init__(self, name: str, client: str, job: Job) -> None:
        """This runs in the command's process, whose environment is the one that workers need."""
        self.name, self._client, self._python = name, client, job.assignment.python
        self._wanted = environment.describe(self._python)
        self._plugin = pickle.dumps(worker.GraderPlugin(name, job))
        self._admissions: dict[str, asyncio.Task[None]] = {}  # by worker, as are the next three
        self._installs: dict[str, asyncio.Task[None]] = {}
        self._admitted: set[str] = set()
        self._refused: set[str] = set()
        self._scheme: PointScheme | None = None  # the first worker's
        self._messages: list[str] = []
        self._finishing: asyncio.Task[None] | None = None

    async def start(self, scheduler: Scheduler) -> None:
        if self._client not in scheduler.clients:
            raise GraderError("The command has gone.")
        self._scheduler = scheduler
        for address in scheduler.workers:
            self.add_worker(scheduler, address)

    def add_worker(self, scheduler: Scheduler, worker: str) -> None:
        if not self._finishing:
            self._admissions[worker] = asyncio.create_task(self._admit(worker))

    def remove_worker(self, scheduler: Scheduler, worker: str, **_: Any) -> None:
        if admission := self._admissions.pop(worker, None):
            admission.cancel()
        self._installs.pop(worker, None)
        self._admitted.discard(worker)
        self._refused.discard(worker)

    def log_event(self, topic: str, msg: Any) -> None:
        """Hear that a worker's judge has broken, or that a worker has left with work in hand."""
        if topic == self.name and msg[0] in self._admitted:
            self._withdraw(msg[0])
            self._say_lost(*msg)
            self.add_worker(self._scheduler, msg[0])
        elif topic in self._admitted and msg.get("processing-tasks"):  # Dask's "remove-worker"
            self._say_lost(topic, "It left the cluster.")

    def remove_client(self, scheduler: Scheduler, client: str) -> None:
        if client == self._client:
            self.finish()

    def news(self) -> News:
        messages, self._messages = self._messages, []
        has_workers = bool(self._admissions.keys() - self._refused)
        is_hopeless = bool(self._refused) and not has_workers and not self._scheme
        return News(messages, has_workers, is_hopeless)

    def finish(self) -> asyncio.Task[None]:
        """Remove the assignment from every worker, and this plugin from the scheduler."""
        self._finishing = self._finishing or asyncio.create_task(self._finish())
        return self._finishing

    async def _finish(self) -> None:
        for admission in self._admissions.values():
            admission.cancel()
        for address in list(self._admitted):
            self._withdraw(address)
        await asyncio.gather(*map(self._uninstall, list(self._installs)))
        self._scheduler.remove_plugin(self.name)

    async def _admit(self, address: str) -> None:
        for _ in range(_MAX_FAILED_STARTS):
            try:
                await self._prepare(address)
            except (UserError, GraderError) as error:
                reason = str(error)
                if isinstance(error, UserError):
                    break
            else:
                self._offer_tasks(address)
                return
        await asyncio.shield(self._uninstall(address))
        self._refused.add(address)
        self._messages.append(f"Refused the worker {address}: {reason}")

    async def _prepare(self, address: str) -> None:
        """Raises `UserError` if the worker is unfit, or `GraderError` if it may recover."""
        theirs = await self._call(address, worker.describe, self._python)
        if found := environment.differences(self._wanted, theirs):
            raise UserError(f"{found}. {environment.REMEDY}")
        install = asyncio.create_task(self._call(address, worker.install, self._plugin))
        self._installs[address] = install
        await asyncio.shield(install)
        scheme = await self._call(address, worker.start_judge, self.name)
        self._scheme = self._scheme or scheme
        if odd := set(scheme.tests) ^ set(self._scheme.tests):
            raise UserError(
                f"It differs from the first worker over {min(test.id for test in odd)}. "
                "Make that test, and whether it is skipped, the same on every machine."
            )

    async def _uninstall(self, address: str) -> None:
        if install := self._installs.pop(address, None):
            await asyncio.wait([install])  # or this could overtake it
            with contextlib.suppress(GraderError, UserError):  # a worker that is cut off closes
                await self._call(address, worker.uninstall, self.name)

    def _offer_tasks(self, address: str) -> None:
        scheduler, state = self._scheduler, self._scheduler.workers[address]
        self._admitted.add(address)
        scheduler.add_resources(address, {self.name: state.nthreads})
        # By itself, Dask looks at the tasks that no worker could take only when one joins.
        scheduler.transitions(
            scheduler.bulk_schedule_unrunnable_after_adding_worker(state), "admit"
        )

    def _withdraw(self, address: str) -> None:
        self._admitted.remove(address)
        self._scheduler.add_resources(address, {self.name: 0})

    def _say_lost(self, address: str, why: str) -> None:
        self._messages.append(f"Lost the worker {address}: {why} Its work will be done again.")

    async def _call(self, address: str, call: Callable[..., Awaitable[T]], *arguments: Any) -> T:
        """Do what `Client.run` does, from here."""
        function, packed = pickle.dumps(worker.answer), pickle.dumps((call, *arguments))
        try:
            sent = await self._scheduler.rpc(address).run(function=function, args=packed)
            reply = deserialize(sent["result"].header, sent["result"].frames)
        except OSError as error:
            raise GraderError("The scheduler's connection to it broke.") from error
        except Exception as error:
            raise UserError(f"It cannot run the grader: {error}. {environment.REMEDY}") from error
        if isinstance(reply, Exception):
            raise reply
        return cast(T, reply)


def news(name: str, dask_scheduler: Scheduler) -> News:
    return cast(Admission, dask_scheduler.plugins[name]).news()


async def finish(name: str, dask_scheduler: Scheduler) -> None:
    await cast(Admission, dask_scheduler.plugins[name]).finish()
