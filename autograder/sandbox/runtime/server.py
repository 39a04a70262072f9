"""Answers the judge's requests, in the notebook process and in each copy of it.

A request is a pickled `(operation, *arguments)`. A reply is `(outcome, value, printed, notes)`.
"""

import contextlib
import inspect
import os
import pickle
import socket
import sys
import tempfile
import threading
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any, NoReturn

from autograder.notebook import Cell
from autograder.sandbox import forkserver
from autograder.sandbox.protocol import message
from autograder.sandbox.protocol.encode import encode
from autograder.sandbox.runtime import (
    cells,
    io_shims,
    notes,
    open_files,
    otter,
    parallel,
    print_options,
    private_tmp,
    randomness,
    snapshot,
    tracebacks,
)
from autograder.sandbox.runtime.calls import Calls, Missing
from autograder.sandbox.runtime.nbgrader_cells import NbgraderCells
from autograder.sandbox.runtime.objects import keep
from autograder.sandbox.runtime.otter_cases import OtterCases
from autograder.sandbox.runtime.printed import Printed
from autograder.sandbox.runtime.shell import Shell
from autograder.sandbox.runtime.substitutes import Substitutes

_OUT_OF_MEMORY = b'["tuple","memory",null,"",["list"]]'  # ready, as there may be no room to encode


class Server:
    """Built once in the warm parent. Every fork starts from that same state."""

    def __init__(self) -> None:
        self._shell = Shell.create()
        self._calls = Calls(self._shell.user_ns)
        self._otter_cases = OtterCases(self._calls)
        self._printed = Printed()
        self._steps: list[cells.Step] = []
        self._copies: list[int] = []
        self._snapshots: dict[str, snapshot.Snapshot] = {}
        self._substitutes = Substitutes(self._shell.user_ns, self._ask_judge)
        self._turn = threading.Lock()
        otter.install()
        io_shims.install()
        parallel.install()
        private_tmp.install()
        randomness.install()
        self._operations: dict[str, Callable[..., object]] = {
            "load": self._load,
            "step": self._step,
            "export": self._substitutes.export,
            "substitute": lambda *given: self._substitutes.install(self._steps, *given),
            "copy": self._copy,
            "snapshot": self._snapshot,
            "recall": self._recall,
            "remove": _remove,
            "draw": self._shell.figures.start_drawing,
            "figures": lambda: self._shell.figures.drawn,
            "imported": self._imported,
            "define": self._shell.run_cell,
            **self._calls.operations,
            **self._otter_cases.operations,
            **NbgraderCells(self._shell.user_ns).operations,
        }

    def serve(self, channel: socket.socket, scratch: Path) -> None:
        self._channel = channel
        self._inherited = len(sys.modules)
        self._libraries = tuple(os.path.join(entry, "") for entry in sys.path)
        for name in ("MPLCONFIGDIR", "PYTHONPATH", "PYTHONUSERBASE", "XDG_CACHE_HOME"):
            os.environ.pop(name, None)
        os.environ["PATH"] = f"{os.path.dirname(sys.executable)}:/usr/local/bin:/usr/bin:/bin"
        os.environ["HOME"] = str(scratch)
        os.environ["TMPDIR"] = tempfile.tempdir = private_tmp.create(scratch)
        sys.path += ["", os.getcwd()]
        sys.argv = ["ipykernel_launcher.py"]
        sys.stdout, sys.stderr = self._printed, Printed()
        # Or a student's own fork would hold the socket open, and could answer on it.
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
        value: Any
        operation = ""
        try:
            operation, *arguments = pickle.loads(request)
            outcome, value = "value", self._operations[operation](*arguments)
        except MemoryError:
            raise
        except Missing as missing:
            outcome, value = "missing", missing.args[0]
        except BaseException as error:
            io_shims.note_error(error)
            outcome, value = "raised", tracebacks.describe(error)
            if operation != "step" and type(error).__module__ != "builtins":
                value["instance"] = error  # a test may read its attributes
        asides = self._printed.take(), notes.take()
        try:
            return encode((outcome, value, *asides), keep)
        except message.TooLarge as error:
            return encode(("large", str(error), *asides), keep)

    def _load(
        self, code: list[Cell], shipped: list[str], libraries: list[str]
    ) -> list[tuple[int, int, bool, list[str]]]:
        print_options.as_imported(libraries)
        io_shims.ship(shipped)
        self._calls.folder = Path.cwd()
        randomness.reset()
        self._steps = cells.plan(code)
        return [(s.cell, s.line, s.statement is not None, s.checks) for s in self._steps]

    def _step(self, index: int, only_definitions: bool) -> None:
        try:
            self._shell.run_step(self._steps[index], only_definitions=only_definitions)
        finally:
            self._substitutes.apply(index)

    def _imported(self) -> list[str]:
        """The installed modules that the warm parent lacks."""
        added = max(0, len(sys.modules) - self._inherited)
        modules = [*islice(reversed(sys.modules.values()), added)][::-1]
        specs = [inspect.getattr_static(module, "__spec__", None) for module in modules]
        return [
            spec.name for spec in specs if spec and str(spec.origin).startswith(self._libraries)
        ]

    def _ask_judge(self, name: str, /, *arguments: object, **keywords: object) -> object:
        """Call the solution's function, which runs elsewhere."""
        request = encode(("substitute", (name, arguments, keywords), "", []), _refuse)
        with self._turn:
            message.send(self._channel, *request)
            answer = pickle.loads(forkserver.receive_bytes(self._channel))
        if isinstance(answer, Exception):
            raise answer
        return answer

    def _snapshot(self, question: str, names: list[str]) -> bool:
        """Set these variables aside for a question. Return False if they are not plain data."""
        namespace = self._shell.user_ns
        variables = {name: namespace[name] for name in names if name in namespace}
        if taken := snapshot.take(variables):
            self._snapshots[question] = taken
        return taken is not None

    def _recall(self, question: str) -> None:
        """From now on tests see this snapshot, and nothing else of the notebook."""
        self._calls.namespace = self._snapshots[question].restore()

    def _copy(self) -> None:
        """Fork a copy that serves the socket enclosed with the request."""
        _, [descriptor], _, _ = socket.recv_fds(self._channel, 1, 1)
        self._copies = [pid for pid in self._copies if not _has_ended(pid)]
        positions = open_files.positions()
        if pid := randomness.fork_exactly():
            self._copies.append(pid)
            os.close(descriptor)
            return
        try:
            open_files.reopen(positions)
            self._channel = socket.socket(fileno=descriptor)
            self._channel.set_inheritable(False)
            self._channel.setblocking(True)  # whatever default the notebook has set
            self._answer_for_ever()
        finally:
            os._exit(0)


def _remove(paths: list[str]) -> None:
    """Delete what earlier tests made. The judge does not, as a link could lead it elsewhere."""
    for path in sorted(paths, reverse=True):
        with contextlib.suppress(OSError):
            (os.rmdir if os.path.isdir(path) and not os.path.islink(path) else os.unlink)(path)


def _has_ended(pid: int) -> bool:
    try:
        return os.waitpid(pid, os.WNOHANG)[0] == pid
    except ChildProcessError:
        return True


def _refuse(value: object) -> NoReturn:
    raise TypeError(f"a {type(value).__name__} cannot be passed to the solution's function")
