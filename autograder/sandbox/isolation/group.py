"""What a process group is using, seen from outside."""

import contextlib
import math
import os
from dataclasses import dataclass
from pathlib import Path

import psutil

from autograder.sandbox.limits import MAX_FILES

_UNSEEN = (psutil.Error, OSError)  # it ended while we looked


@dataclass
class Usage:
    cpu: float = 0  # seconds
    memory: int = 0  # bytes, counting a shared page once for each process
    largest: int = 0  # bytes, in any one process
    written: int = 0  # bytes, to files or anything else
    running: bool = False


def contains(group: int, pid: int) -> bool:
    try:
        return os.getpgid(pid) == group
    except OSError:
        return False


def members(group: int) -> list[psutil.Process]:
    found = []
    for pid in psutil.pids():
        if contains(group, pid):
            with contextlib.suppress(*_UNSEEN):
                found.append(psutil.Process(pid))
    return found


def threads(group: int) -> list[int]:
    """The number of threads in each of the group's processes."""
    counts = []
    for process in members(group):
        with contextlib.suppress(*_UNSEEN):
            counts.append(process.num_threads())
    return counts


def usage(group: int) -> Usage:
    total = Usage()
    for process in members(group):
        with contextlib.suppress(*_UNSEEN), process.oneshot():
            total.cpu += sum(process.cpu_times()[:4])  # its own, and its finished children's
            total.memory += (resident := process.memory_info().rss)
            total.largest = max(total.largest, resident)
            total.running |= process.status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
            total.written += _written(process.pid)
    return total


def _written(pid: int) -> int:
    """Read here because psutil's `io_counters` raises under gVisor, which misspells a field."""
    counters = Path(f"/proc/{pid}/io").read_bytes().split()
    return int(dict(zip(counters[::2], counters[1::2], strict=False)).get(b"wchar:", 0))


def exact_memory(group: int) -> int:
    """The group's bytes, counting a shared page once. Slow: try `Usage.memory` first.

    Of processes whose shared pages cannot be told from their own, only the largest counts.
    Otherwise a notebook would be charged in full for the copy that we make at each question.
    """
    total = largest = 0
    for process in members(group):
        with contextlib.suppress(*_UNSEEN):
            if (share := _share(process)) is None:
                largest = max(largest, process.memory_info().rss)
            else:
                total += share
    return total + largest


def can_add_up_memory(pid: int) -> bool:
    """Whether `exact_memory` can count a process like this one together with its forks."""
    return _share(psutil.Process(pid)) is not None


def _share(process: psutil.Process) -> int | None:
    """Its own bytes and its part of those that it shares, or None if the kernel does not say."""
    try:
        memory = process.memory_full_info()
    except psutil.AccessDenied:
        # Root in a container cannot look into another user's process. One of our own has hidden.
        return process.memory_info().rss if process.uids().real == os.getuid() else None
    if not psutil.LINUX:
        return memory.uss
    return memory.pss if memory.pss > memory.uss else None  # gVisor calls every page private


def entries(folder: Path) -> dict[str, os.stat_result]:
    """What is below `folder`, links not followed. It stops looking once there are too many."""
    found: dict[str, os.stat_result] = {}
    pending = [str(folder)]
    while pending:
        with contextlib.suppress(OSError), os.scandir(pending.pop()) as listing:
            for entry in listing:
                found[entry.path] = entry.stat(follow_symlinks=False)
                if len(found) > MAX_FILES:
                    return found
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)
    return found


def folder_size(folder: Path) -> float:
    found = entries(folder).values()
    return math.inf if len(found) > MAX_FILES else sum(each.st_blocks * 512 for each in found)
