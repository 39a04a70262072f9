"""Answers the judge's requests, in the notebook process and in each copy of it.

A request is a pickled `(operation, *arguments)`. A reply is `(outcome, value, printed, notes)`.
"""

import contextlib
import io
import os
import pickle
import socket
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from autograder.boundary import message
from autograder.boundary.encode import encode
from autograder.notebook import Cell
from autograder.sandbox import forkserver
from autograder.sandbox.inside import (
    cells,
    notes,
    otter,
    outside_world,
    parallel,
    randomness,
    tracebacks,
)
from autograder.sandbox.inside.calls import Calls, Missing
from autograder.sandbox.inside.shell import Shell

_MAX_PRINTED = 1 << 20
_OUT_OF_MEMORY = b'["tuple","memory",null,"",["list"]]'  # ready, as there may be no room to encode


class _Printed(io.TextIOWrapper):
    """Standard output, of which only the beginning is kept."""

    class _Head(io.BytesIO):
        def write(self, content: Any) -> int:
            if self.tell() < _MAX_PRINTED:
                super().write(content[:_MAX_PRINTED])
            return len(content)

        def close(self) -> None:
            pass

    def __init__(self) -> None:
        self._head = self._Head()
        super().__init__(self._head, "utf-8", "backslashreplace")

    def close(self) -> None:
        """A notebook's output outlives `sys.stdout.close()`."""

    def take(self) -> str:
        with contextlib.suppress(ValueError):  # detached
            self.flush()
        text = self._head.getvalue().decode(errors="replace")
        self._head.seek(0)
        self._head.truncate()
        return text


class Server:
    """Built once in the warm parent. Every fork starts from that same state."""

    def __init__(self) -> None:
        self._shell = Shell.create()
        self.calls = Calls(self._shell.user_ns)
        self._printed = _Printed()
        self._steps: list[cells.Step] = []
        otter.stand_in()
        outside_world.install()
        parallel.install()
        randomness.install()
        self._operations: dict[str, Callable[..., object]] = {
            "load": self._load,
            "step": lambda index: self._shell.run_step(self._steps[index]),
            "copy": self._copy,
            **self.calls.operations,
        }

    def serve(self, channel: socket.socket, scratch: Path) -> None:
        self._channel = channel
        for name in ("MPLCONFIGDIR", "PYTHONPATH", "PYTHONUSERBASE", "XDG_CACHE_HOME"):
            os.environ.pop(name, None)
        os.environ["PATH"] = f"{os.path.dirname(sys.executable)}:/usr/local/bin:/usr/bin:/bin"
        os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = str(scratch)
        sys.path += ["", os.getcwd()]
        sys.argv = ["ipykernel_launcher.py"]
        sys.stdout, sys.stderr = self._printed, _Printed()
        # Or a student's own fork would hold the line open, and could answer on it.
        os.register_at_fork(after_in_child=lambda: self._channel.close())
        self._answer_for_ever()

    def _answer_for_ever(self) -> None:
        while True:
            request = forkserver.receive_bytes(self._channel)
            try:
                reply = self._reply(request)
            except MemoryError:
                reply = _OUT_OF_MEMORY, []
            message.send(self._channel, *reply)

    def _reply(self, request: bytearray) -> tuple[bytes, list[memoryview]]:
        value: object
        try:
            operation, *arguments = _Request(request, self.calls).load()
            outcome, value = "value", self._operations[operation](*arguments)
        except MemoryError:
            raise
        except Missing as missing:
            outcome, value = "missing", missing.args[0]
        except BaseException as error:
            outside_world.note_error(error)
            outcome, value = "raised", tracebacks.describe(error)
        asides = self._printed.take(), notes.take()
        try:
            return encode((outcome, value, *asides), self.calls.keep)
        except message.TooLarge as error:
            return encode(("large", str(error), *asides), self.calls.keep)

    def _load(self, code: list[Cell], shipped: list[str]) -> list[tuple[int, int, bool, list[str]]]:
        outside_world.ship(shipped)
        randomness.reset()
        self._steps = cells.plan(code)
        return [(s.cell, s.line, s.statement is not None, s.checks) for s in self._steps]

    def _copy(self) -> None:
        """Fork a copy that serves the socket enclosed with the request."""
        _, [line], _, _ = socket.recv_fds(self._channel, 1, 1)
        if randomness.fork_exactly():
            os.close(line)
            return
        try:
            self._channel = socket.socket(fileno=line)
            self._channel.set_inheritable(False)
            self._answer_for_ever()
        finally:
            os._exit(0)


class _Request(pickle.Unpickler):
    def __init__(self, content: bytearray, calls: Calls) -> None:
        super().__init__(io.BytesIO(content))
        self._calls = calls

    def persistent_load(self, key: int) -> object:
        return self._calls.kept[key]
