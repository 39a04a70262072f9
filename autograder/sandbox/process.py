"""The judge's client of one notebook process and its forks: scratch folder, sockets, limits."""

import contextlib
import pickle
import shutil
import socket
import stat
import tempfile
from collections.abc import Mapping
from pathlib import Path

import psutil

from autograder.errors import GraderError
from autograder.files import remove_tree
from autograder.sandbox import forkserver
from autograder.sandbox.client import GREETING, Sandbox
from autograder.sandbox.isolation import group
from autograder.sandbox.isolation.monitor import Quota, ResourceMonitor
from autograder.sandbox.limits import MEGABYTE, Limits
from autograder.sandbox.protocol import message

FOLDER = "notebook"  # the working directory, inside the scratch folder
CRASHED = "crashed Python or made it exit"
GARBLED = "interfered with the grader's messages"

Files = dict[str, tuple[int, int] | None]

_LOW_DISK = 8 * MEGABYTE


class Died(Exception):
    """The process is gone. The message says why, and finishes "Your code ..."."""


class Process:
    def __init__(
        self,
        sandbox: Sandbox,
        files: Mapping[str, bytes],
        limits: Limits,
        copies: int,
        libraries: tuple[str, ...] = (),
    ) -> None:
        """`files` are named from the notebook's folder, and may go up one level."""
        self.limits = limits
        with contextlib.ExitStack() as stack:
            self._scratch = Path(tempfile.mkdtemp(dir=sandbox.root))
            stack.callback(remove_tree, self._scratch)
            folder = self._scratch / FOLDER
            folder.mkdir()
            for name, content in files.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(content)

            child = stack.enter_context(contextlib.closing(sandbox.fork(libraries)))
            self.channel = child.channel
            with contextlib.suppress(*forkserver.GONE):
                forkserver.send(self.channel, (self._scratch, folder, limits))
            greeting, listeners, _, _ = socket.recv_fds(self.channel, GREETING.size, 1)
            if not greeting:
                raise GraderError("A process for the notebook could not be started.")
            self._group, self._pid = GREETING.unpack(greeting)
            listener = listeners[0] if listeners else None
            self.monitor = ResourceMonitor(self._group, listener, self._scratch, limits, copies)
            self.monitor.start()
            stack.callback(self.monitor.close)
            self._stack = stack.pop_all()
        self.closed = False

    def close(self) -> None:
        self.closed = True
        self._stack.close()

    def allow(self, seconds: float, memory: int | None = None) -> Quota:
        """Start the clock for a cell or a test."""
        self.monitor.quota = Quota(seconds, memory or self.limits.memory)
        return self.monitor.quota

    def cpu_seconds(self) -> float:
        """What it and its forks have used up to now. A quota's own count is coarser."""
        return group.usage(self._group).cpu

    def has_threads(self) -> bool:
        """Whether the notebook has started threads, which a fork of it would lack."""
        with contextlib.suppress(psutil.Error):
            return psutil.Process(self._pid).num_threads() > 1
        return False

    def has_threads_anywhere(self) -> bool:
        return max(group.threads(self._group), default=0) > 1

    def files(self) -> Files:
        """What the scratch folder holds, by path. A file's value changes when the file does."""
        return {
            path: (found.st_size, found.st_mtime_ns) if stat.S_ISREG(found.st_mode) else None
            for path, found in group.entries(self._scratch).items()
        }

    def copy(self, channel: socket.socket) -> socket.socket:
        """Fork the process at the end of `channel`. The copy ends when the socket to it closes."""
        self.allow(self.limits.seconds)  # the last quota may be spent, or hours old
        ours, theirs = socket.socketpair()
        self._stack.enter_context(ours)
        with theirs:
            self.exchange(channel, pickle.dumps(("copy",)), theirs)
        return ours

    def exchange(
        self, channel: socket.socket, request: bytes, enclosed: socket.socket | None = None
    ) -> message.Message:
        if self.closed:
            raise Died(self.monitor.breach or CRASHED)
        self.monitor.awaited = True
        try:
            forkserver.send_bytes(channel, request)
            if enclosed:
                socket.send_fds(channel, [b"s"], [enclosed.fileno()])
            return message.receive(channel)
        except forkserver.GONE:
            raise self.died(CRASHED) from None
        except message.Malformed:
            raise self.died(GARBLED) from None
        finally:
            self.monitor.awaited = False

    def died(self, why: str) -> Died:
        self.check_disk()
        self.close()
        if self.monitor.failure:
            raise GraderError(f"The monitor of the limits failed: {self.monitor.failure!r}")
        return Died(self.monitor.breach or why)

    def check_disk(self) -> None:
        """Raise a `GraderError` if the disk is full, since honest code fails then too."""
        if shutil.disk_usage(self._scratch.parent).free < _LOW_DISK:
            raise GraderError(f"The disk that holds {self._scratch.parent.parent} is full.")
