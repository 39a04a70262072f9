"""How much a notebook may use, and the words for having used more."""

import contextlib
import resource
from dataclasses import dataclass

import psutil

MEGABYTE = 1 << 20
MAX_TASKS = 256  # processes and threads together
MAX_FILES = 20_000
MAX_OPEN_FILES = 256
WAITING_FACTOR = 3  # code that waits instead of computing gets this many times its CPU seconds
WALL_FACTOR = 60  # and nothing gets more than this many, however busy the machine


@dataclass(frozen=True)
class Limits:
    seconds: float  # of CPU time, for each cell and each test
    memory: int  # in megabytes, as is the next
    disk: int = 1024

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


def withhold_memory(megabytes: int) -> None:
    """Keep this much of the calling process's limit from it, until the next call."""
    if psutil.LINUX:
        _, hard = resource.getrlimit(resource.RLIMIT_DATA)
        resource.setrlimit(resource.RLIMIT_DATA, (hard - megabytes * MEGABYTE, hard))


def _lower(kind: int, value: int) -> None:
    with contextlib.suppress(ValueError):  # it is lower already
        resource.setrlimit(kind, (value, value))
