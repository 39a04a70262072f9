"""How many notebooks to grade at once: a container or a cluster's job has less than its machine."""

import contextlib
import math
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from autograder.sandbox.isolation.mounts import mounts
from autograder.sandbox.limits import MEGABYTE, MIN_MEMORY_MB

GRADER_MB = 512  # for the judge and the warm parent
_UNLIMITED = 1 << 62  # version 1 writes a number above this where version 2 writes "max"


@dataclass(frozen=True)
class Capacity:
    cores: int  # that this process may run on
    cpu_quota: float | None  # in cores, if its cgroups set one
    memory_mb: int | None  # likewise

    def jobs(self, each_mb: int | None = None) -> int:
        """As many as keep every core busy, if each can still have all the memory it is allowed."""
        bounds = [self.cores]
        if self.cpu_quota is not None:
            bounds.append(math.ceil(self.cpu_quota))
        if self.memory_mb is not None:
            bounds.append((self.memory_mb - GRADER_MB) // (each_mb or MIN_MEMORY_MB))
        return max(1, min(bounds))


def capacity(process: Path = Path("/proc/self")) -> Capacity:
    has_affinity = hasattr(os, "sched_getaffinity")
    cores = len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1
    quotas, memories = [], []
    with contextlib.suppress(FileNotFoundError):  # only Linux has cgroups
        for folder in _cgroups(process, "cpu"):
            match _numbers(folder, "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"):
                case [quota, period]:
                    quotas.append(quota / period)
        for folder in _cgroups(process, "memory"):
            memories += _numbers(folder, "memory.max", "memory.high", "memory.limit_in_bytes")
    return Capacity(cores, min(quotas, default=None), min(memories, default=0) // MEGABYTE or None)


def default_jobs(each_mb: int | None = None) -> int:
    return capacity().jobs(each_mb)


def _cgroups(process: Path, controller: str) -> Iterator[Path]:
    """The folders of the process's cgroup and of those above it, whose limits all apply."""
    for line in (process / "cgroup").read_text().splitlines():
        _, controllers, name = line.split(":", 2)
        if controllers and controller not in controllers.split(","):
            continue
        for mount in mounts(process):
            is_version_1 = mount.kind == "cgroup" and controller in mount.options
            is_its_mount = is_version_1 if controllers else mount.kind == "cgroup2"
            if is_its_mount and Path(name).is_relative_to(mount.root):
                inside = Path(name).relative_to(mount.root)
                yield from (mount.point / each for each in (inside, *inside.parents))


def _numbers(folder: Path, *names: str) -> list[int]:
    """The numbers in those of these files that exist, less any that means "no limit"."""
    words = []
    for name in names:
        with contextlib.suppress(OSError):
            words += (folder / name).read_text().split()
    return [int(word) for word in words if word.isdigit() and int(word) < _UNLIMITED]
