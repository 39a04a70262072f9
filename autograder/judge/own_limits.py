"""Limits the time and memory that a test's own code may use in the judge."""

import contextlib
import functools
import os
import resource
import signal
import time
from collections.abc import Callable, Iterator

import psutil

from autograder.sandbox.limits import MEGABYTE

_process = functools.cache(psutil.Process)


@contextlib.contextmanager
def cpu_limit(seconds: Callable[[], float], overran: Callable[[], BaseException]) -> Iterator[None]:
    """Raise `overran()` after `seconds()` of CPU time, and again each second if it is caught."""
    started = time.process_time()

    def interrupt(*_: object) -> None:
        if time.process_time() - started >= seconds():
            raise overran()

    signal.signal(signal.SIGPROF, interrupt)
    signal.setitimer(signal.ITIMER_PROF, seconds(), 1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


@contextlib.contextmanager
def memory_limit(megabytes: int) -> Iterator[None]:
    """Raise `MemoryError` if this process grows by more than that."""
    if not psutil.LINUX:
        yield
        return
    before = resource.getrlimit(resource.RLIMIT_DATA)
    limit = _process(os.getpid()).memory_info().data + megabytes * MEGABYTE
    with contextlib.suppress(ValueError):  # the hard limit is lower already
        resource.setrlimit(resource.RLIMIT_DATA, (limit, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, before)
