"""A thread in the judge that kills a notebook's processes when they pass a limit.

It works from outside, so a loop in C, a swallowed exception or a blocked signal changes nothing.
"""

import math
import os
import select
import shutil
import threading
import time
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from autograder.sandbox.forkserver import kill_group
from autograder.sandbox.isolation import group
from autograder.sandbox.limits import MAX_TASKS, MEGABYTE, WAITING_FACTOR, WALL_FACTOR, Limits

_TICK = 0.1
_PAUSE_FACTOR = 5  # a measurement that takes long, as of hundreds of forks, is made less often
_WARM_MEMORY = 512 * MEGABYTE  # room for the libraries, which are not the student's doing
_TOO_MANY_TASKS = f"started more than {MAX_TASKS} processes and threads"
_OWN_TASKS = 2  # beside the notebook's, in a PID namespace


@dataclass
class Quota:
    """What one cell or one test may use, and has used."""

    seconds: float
    memory: int  # megabytes
    cpu: float = 0
    idle: float = 0
    started: float = field(default_factory=time.monotonic)

    @property
    def out_of_memory(self) -> str:
        return f"needed more than {self.memory} MB of memory"

    def overrun(self) -> str | None:
        if self.cpu > self.seconds:
            return f"was still computing after {self.seconds:.3g} seconds"
        waited = self.cpu + self.idle > WAITING_FACTOR * self.seconds
        if waited or time.monotonic() - self.started > WALL_FACTOR * max(self.seconds, 1):
            return f"was still waiting after {WAITING_FACTOR * self.seconds:.3g} seconds"
        return None


class _MemoryBound:
    """The memory that a group uses, which is slow to measure if it has many processes.

    Between measurements it is taken to have grown by all that the whole machine has lost.
    """

    _LEAST_PAUSE = 2  # seconds, for which what others free can hide its growth

    def __init__(self, leader: int) -> None:
        self._leader = leader
        self._at_most, self._available = _WARM_MEMORY, psutil.virtual_memory().available
        self._due = time.monotonic() + self._LEAST_PAUSE

    def exceeds(self, limit: int) -> bool:
        available = psutil.virtual_memory().available
        self._at_most += max(0, self._available - available)
        self._available = available
        if self._at_most > limit or time.monotonic() >= self._due:
            started = time.thread_time()
            self._at_most = group.exact_memory(self._leader)
            pause = max(self._LEAST_PAUSE, _PAUSE_FACTOR * (time.thread_time() - started))
            self._due = time.monotonic() + pause
        return self._at_most > limit


class ResourceMonitor(threading.Thread):
    def __init__(
        self, leader: int, listener: int | None, scratch: Path, limits: Limits, copies: int
    ) -> None:
        super().__init__(daemon=True)
        self.quota = Quota(math.inf, limits.memory)
        self.awaited = False  # whether the judge is waiting for a reply
        self.breach: str | None = None  # why the group was killed
        self.failure: Exception | None = None  # of the monitor itself
        self.seconds = 0.0
        self.peak_memory = 0
        self._leader, self._listener, self._copies = leader, listener, copies
        self._scratch, self._limits = scratch, limits
        self._given, self._free = group.folder_size(scratch), shutil.disk_usage(scratch).free
        self._last = group.Usage()
        self._memory_bound = _MemoryBound(leader)
        self._charged: Quota | None = None
        self._woken, self._wake = os.pipe()

    def close(self) -> None:
        kill_group(self._leader)
        os.close(self._wake)
        self.join()
        os.close(self._woken)
        if self._listener is not None:
            os.close(self._listener)

    def run(self) -> None:
        try:
            self.breach = self._until_breach()
        except Exception as error:
            self.failure = error
        finally:
            kill_group(self._leader)

    def _until_breach(self) -> str | None:
        events = select.poll()
        events.register(self._woken, select.POLLIN)
        if self._listener is not None:
            from autograder.sandbox.isolation.supervisor import (
                SeccompSupervisor,  # importable only where seccomp is
            )

            supervisor = SeccompSupervisor(self._listener, self._leader, self._copies)
            events.register(self._listener, select.POLLIN)
        due = time.monotonic() + _TICK
        while True:
            for descriptor, event in events.poll(max(0, due - time.monotonic()) * 1000):
                if descriptor == self._woken or event & select.POLLHUP:
                    return None
                if not supervisor.answer():
                    return _TOO_MANY_TASKS
            if time.monotonic() >= due:
                started = time.thread_time()
                usage = group.usage(self._leader)
                pause = max(_TICK, _PAUSE_FACTOR * (time.thread_time() - started))
                breach = self._time(usage) or self._tasks() or self._memory(usage)
                if breach := breach or self._disk(usage):
                    return breach
                due = time.monotonic() + pause

    def _time(self, usage: group.Usage) -> str | None:
        cpu, self._last = max(0, usage.cpu - self._last.cpu), usage
        idle = _TICK if self.awaited and not (cpu or usage.running) else 0
        self.seconds += cpu + idle / WAITING_FACTOR
        quota, charged, self._charged = self.quota, self._charged, self.quota
        if quota is not charged:  # part of this tick was another's
            return None
        quota.cpu += cpu
        quota.idle += idle
        return quota.overrun() if self.awaited else None

    def _tasks(self) -> str | None:
        if self._listener is not None:  # each was approved
            return None
        allowed = MAX_TASKS + self._copies + _OWN_TASKS
        return _TOO_MANY_TASKS if sum(group.threads(self._leader)) > allowed else None

    def _memory(self, usage: group.Usage) -> str | None:
        self.peak_memory = max(self.peak_memory, usage.largest)
        limit = self.quota.memory * MEGABYTE + _WARM_MEMORY
        if usage.memory > limit and self._memory_bound.exceeds(limit):
            return self.quota.out_of_memory
        return None

    def _disk(self, usage: group.Usage) -> str | None:
        # Files that were deleted while open are in no folder, but the disk still fills.
        self._free = max(self._free, free := shutil.disk_usage(self._scratch).free)
        unseen = min(usage.written, self._free - free)
        used = max(unseen, group.folder_size(self._scratch) - self._given)
        return self._limits.out_of_disk if used > self._limits.disk * MEGABYTE else None
