"""Tries a drafted test on the live solution, to see whether it can take the varied inputs."""

import _thread
import contextlib
import copy
import inspect
import pickle
import signal
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from autograder.drafting import comparison
from autograder.judge.objects.compare import assert_close, is_identical
from autograder.sandbox.runtime.figures import FIGURES
from autograder.testing.inputs import vary

_TRYING_SECONDS, _MAX_TRIES = 2, 15
_TICK = 0.05  # seconds


class LiveNotebook:
    """Stands for `student` and `reference`. As in a real test, a call gets copies."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace

    def __getattr__(self, name: str) -> Any:
        value = self._namespace[name]
        if not inspect.isfunction(value):
            return value
        return lambda *each, **named: value(*copy.deepcopy(each), **copy.deepcopy(named))


def is_sound(run: Callable[[int], list[Any]], original: list[Any]) -> bool:
    """Whether the solution gives sound results, like its original ones, under many seeds."""
    deadline = time.process_time() + _TRYING_SECONDS
    for seed in range(_MAX_TRIES):
        try:
            results = run(seed)
        except Exception:
            return False
        if _largest(results) > 1e6 * max(_largest(original), 1):
            return False
        if _oddities(results) - _oddities(original):
            return False
        if time.process_time() > deadline:
            break
    return True


def _largest(results: list[Any]) -> float:
    arrays = comparison.float_arrays(results)
    return max((np.abs(each[np.isfinite(each)]).max(initial=0) for each in arrays), default=0)


def _oddities(results: list[Any]) -> set[str]:
    """Signs that an input was outside what the function is for."""
    tables = [each for each in results if isinstance(each, np.ndarray | pd.Series | pd.DataFrame)]
    signs = {
        "none": any(each is None for each in results),
        "empty": any(each.size == 0 for each in tables),
        "not finite": not all(np.isfinite(a).all() for a in comparison.float_arrays(results)),
    }
    return {sign for sign, is_seen in signs.items() if is_seen}


def is_constant(results: list[Any]) -> bool:
    return len(results) > 1 and all(is_identical(each, results[0]) for each in results)


def run_body(
    body: list[str], seed: int, namespace: dict[str, Any], files: dict[str, bytes], seconds: float
) -> list[Any]:
    """Run a test's body on the live solution, and return the values that it compares."""
    results = []

    def compare(actual: object, expected: object, **options: Any) -> None:
        results.append(expected)
        assert_close(actual, expected, **options)

    notebook = LiveNotebook(namespace)
    scope = {"student": notebook, "reference": notebook, "rng": np.random.default_rng(seed)}
    scope |= {"np": np, "pd": pd, "vary": vary, "load": lambda name: pickle.loads(files[name])}
    scope |= {"assert_close": compare, "assert_same_plot": lambda *_: FIGURES.close(0)}
    with _time_limit(seconds):
        exec("\n".join(body), scope)
    return results


@contextlib.contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    """Raise `TimeoutError` after this much CPU time. A thread watches, as Windows has no timer."""
    deadline, finished = time.process_time() + seconds, threading.Event()

    def stop(*_: object) -> None:
        if not finished.is_set():
            raise TimeoutError if time.process_time() > deadline else KeyboardInterrupt

    def watch() -> None:
        while not finished.wait(_TICK):
            if time.process_time() > deadline:
                _thread.interrupt_main(signal.SIGINT)
                return

    before = signal.signal(signal.SIGINT, stop)
    (watcher := threading.Thread(target=watch, daemon=True)).start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()
        signal.signal(signal.SIGINT, before)
