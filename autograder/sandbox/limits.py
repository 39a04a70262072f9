"""How much a notebook may use, and the words for having used more."""

import contextlib
import sys
from dataclasses import dataclass
from pathlib import Path

import psutil

if sys.platform != "win32":  # where nothing is run, but the figures below are still read
    import resource

MEGABYTE = 1 << 20
MIN_MEMORY_MB, DISK_MB = 2048, 1024  # unless grading.yml sets them
MAX_TASKS = 256  # processes and threads together
MAX_FILES = 20_000
MAX_OPEN_FILES = 256
WAITING_FACTOR = 3  # code that waits instead of computing gets this many times its CPU seconds
WALL_FACTOR = 60  # and nothing gets more than this many, however busy the machine


@dataclass(frozen=True)
class Limits:
    seconds: float  # of CPU time, for each cell and each test
    memory: int  # in megabytes, as is the next
    disk: int = DISK_MB

    @property
    def out_of_disk(self) -> str:
        return f"wrote more than {self.disk} MB or {MAX_FILES} files to disk"

    def apply(self) -> None:
        """What the kernel can enforce for each process. The `ResourceMonitor` adds them all up."""
        if psutil.LINUX:
            _lower(
                resource.RLIMIT_DATA, psutil.Process().memory_info().data + self.memory * MEGABYTE
            )
        _lower(resource.RLIMIT_FSIZE, 2 * self.disk * MEGABYTE)  # the monitor should notice first
        _lower(resource.RLIMIT_NOFILE, MAX_OPEN_FILES)
        _lower(resource.RLIMIT_CORE, 0)


def cap_tasks() -> None:
    """Stop a fork bomb that the monitor has yet to see. The kernel does not hold root to this."""
    # Before Linux 5.14 the user's other processes count too, so leave room for all that exist.
    existing = int(Path("/proc/loadavg").read_text().split()[3].partition("/")[2])
    _lower(resource.RLIMIT_NPROC, existing + 16 * MAX_TASKS)


def withhold_memory(megabytes: int) -> None:
    """Keep this much of the calling process's limit from it, until the next call."""
    if psutil.LINUX:
        _, hard = resource.getrlimit(resource.RLIMIT_DATA)
        resource.setrlimit(resource.RLIMIT_DATA, (hard - megabytes * MEGABYTE, hard))


def _lower(kind: int, value: int) -> None:
    with contextlib.suppress(ValueError):  # it is lower already
        resource.setrlimit(kind, (value, value))
