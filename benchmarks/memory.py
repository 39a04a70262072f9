"""The most memory that the grader's own processes hold at once, sampled while they run."""

import contextlib
import re
import threading
from pathlib import Path
from typing import Self

import psutil

_INTERVAL = 0.5  # reading a process's PSS walks its pages, and the run is being timed


class PeakMemory:
    """Of all that this process has started, less students' processes, which are confined."""

    def __init__(self) -> None:
        self.peak = 0
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._watch)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._thread.join()

    def _watch(self) -> None:
        this = psutil.Process()
        unconfined = _filters(this)
        while not self._done.wait(_INTERVAL):
            total = 0
            for process in this.children(recursive=True):
                with contextlib.suppress(psutil.NoSuchProcess, OSError):  # it has ended
                    if _filters(process) == unconfined:
                        total += process.memory_full_info().pss
            self.peak = max(self.peak, total)


def _filters(process: psutil.Process) -> list[str]:
    return re.findall("Seccomp.*", Path(f"/proc/{process.pid}/status").read_text())
