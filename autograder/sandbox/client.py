"""The judge's client of the warm parent: starts it, configures it and asks it for forks."""

import contextlib
import os
import struct
import sys
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Literal

from autograder.errors import GraderError, UserError
from autograder.files import remove_tree, write_whole
from autograder.sandbox import conda, forkserver
from autograder.sandbox.isolation import container
from autograder.sandbox.isolation.report import Report

Fallback = Literal["refuse", "unconfined"]  # on a machine that cannot confine

GREETING = struct.Struct("ii")  # a notebook process's first message: its group, and its own id
SHARED = "shared"  # the one folder in `root` that every notebook can read
SUPPORT_FOLDER = "AUTOGRADER_SUPPORT"  # a variable, set in a Python that we are not installed in
_MAX_LIBRARY_PARENTS = 3  # for each of the judge's workers
_PASSED_ON = (
    *("HOME", "LD_LIBRARY_PATH", "MPLCONFIGDIR", "PYTHONPATH", "PYTHONUSERBASE", "TMPDIR"),
    *(
        "OPENBLAS_CORETYPE",
        "OPENBLAS_L2_SIZE",
        "XDG_CACHE_HOME",
        SUPPORT_FOLDER,
        container.VARIABLE,
    ),
)
# A fork inherits no threads, so a library that had started some would wait for them for ever.
ONE_THREAD = {
    f"{library}_THREADS": "1"
    for library in ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "NUMEXPR_NUM", "VECLIB_MAXIMUM")
}
_SETTINGS = {
    "GIT_CONFIG_NOSYSTEM": "1",  # it may hold a token, and git stops if it cannot read it
    "JOBLIB_MULTIPROCESSING": "0",  # `n_jobs` gives the same answer without new interpreters
    "LANG": "C.UTF-8",
    "MPLBACKEND": "agg",
    "PIP_NO_INDEX": "1",
    "PLOTLY_RENDERER": "json",
    "PYTHONBREAKPOINT": "0",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "TZ": "UTC",
}


class Sandbox:
    """Starts the warm parent. Call `prepare` next; `root` waits for it to be ready."""

    def __init__(self) -> None:
        environment = conda.activated(sys.prefix)
        os.environ.update(environment)  # the tests use the same libraries
        environment |= {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
        self._parent = forkserver.ForkServer(
            "autograder.sandbox.parent", environment | ONE_THREAD | _SETTINGS
        )
        self._library_parents: dict[tuple[str, ...], forkserver.Child] = {}  # latest last
        self._needs_no_parent: set[tuple[str, ...]] = {()}

    def fork(self, libraries: tuple[str, ...] = ()) -> forkserver.Child:
        """Start a process that has imported these libraries too, unless they start threads."""
        if libraries in self._needs_no_parent:
            return self._parent.fork()
        parent = self._library_parents.pop(libraries, None) or self._start_parent(libraries)
        if not parent:
            self._needs_no_parent.add(libraries)
            return self._parent.fork()
        self._library_parents[libraries] = parent
        if len(self._library_parents) > _MAX_LIBRARY_PARENTS:
            self._library_parents.pop(next(iter(self._library_parents))).finish()
        return forkserver.Child(parent.channel)

    def _start_parent(self, libraries: tuple[str, ...]) -> forkserver.Child | None:
        parent = self._parent.fork()
        with contextlib.suppress(*forkserver.GONE):
            forkserver.send(parent.channel, list(libraries))
            if forkserver.receive_trusted(parent.channel):
                return parent
        parent.finish()
        return None

    def close(self) -> None:
        self._parent.close()
        if "_ready" in vars(self) and self.root.exists():  # the warm parent was killed
            remove_tree(self.root)

    def prepare(
        self,
        libraries: Iterable[str],
        secrets: Iterable[Path],
        confined: bool,
        fallback: Fallback = "refuse",
    ) -> None:
        resolved = [secret.resolve() for secret in secrets]
        with contextlib.suppress(*forkserver.GONE):  # `root` will say so
            forkserver.send(self._parent.control, (list(libraries), resolved, confined, fallback))

    def warm(self, libraries: list[str]) -> None:
        """Import more in the warm parent, ending its forks. No submission may choose them."""
        if libraries:
            with contextlib.suppress(*forkserver.GONE):  # the next fork will say so
                self._parent.interrupt()
                forkserver.send(self._parent.control, libraries)

    def share(self, files: Mapping[str, bytes]) -> list[str]:
        """Put files where notebooks can read but not change them, and return their paths."""
        paths = [self.root / SHARED / str(n) / Path(name).name for n, name in enumerate(files)]
        for path, content in zip(paths, files.values(), strict=True):
            write_whole(path, content)
            path.chmod(0o644)  # whatever the umask, for a notebook that is another user
            path.parent.chmod(0o755)
        return list(map(str, paths))

    @property
    def root(self) -> Path:
        """Where scratch folders go. The warm parent removes it when it ends."""
        return self._ready[0]

    @property
    def confinement(self) -> Report | None:
        """How notebooks are confined, if they are."""
        return self._ready[1]

    @cached_property
    def _ready(self) -> tuple[Path, Report | None]:
        try:
            reply = forkserver.receive_trusted(self._parent.control)
        except forkserver.GONE as error:
            raise GraderError("The process that runs notebooks did not start.") from error
        if isinstance(reply, UserError):
            raise reply
        root, report = reply
        return root, report
