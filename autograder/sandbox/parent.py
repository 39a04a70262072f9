"""The warm parent: `python -m autograder.sandbox.parent`, started by `Sandbox`."""

import contextlib
import gc
import os
import socket
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import psutil

from autograder.errors import CannotConfine
from autograder.files import remove_tree
from autograder.sandbox import forkserver, huge_pages
from autograder.sandbox.client import SHARED, SUPPORT_FOLDER
from autograder.sandbox.isolation import paths
from autograder.sandbox.isolation.other_user import become_other_user

if TYPE_CHECKING:
    from autograder.sandbox.runtime.server import Server

Confine = Callable[[Path], int | None]

_CANNOT_CONFINE = (
    "This machine cannot confine students' code: {why}. Confinement needs Linux 5.13 or later, "
    "with Landlock on and libseccomp installed. Grade in WSL2 or a Linux container or, if you "
    "trust every submission, pass --no-sandbox."
)


def main() -> None:
    gc.disable()  # collecting takes a fifth of the time, and leaves holes that forks must copy
    huge_pages.reserve_arenas()
    if support := os.environ.pop(SUPPORT_FOLDER, None):  # the course's own packages come first
        sys.path.sort(key=lambda entry: entry == support)
    from autograder.sandbox.runtime import private_tmp
    from autograder.sandbox.runtime.server import Server

    control = forkserver.take_control()
    root = Path(tempfile.mkdtemp(prefix="autograder-")).resolve()
    try:
        (root / SHARED).mkdir()
        server = Server()
        libraries, secrets, confined, fallback = forkserver.receive_trusted(control)
        sys.path[:] = paths.libraries(secrets)
        private_tmp.keep_real([root, sys.prefix, *sys.path, *secrets, *paths.own_package()])
        try:
            confine = _prepare_confinement(secrets, root) if confined else None
        except Exception as error:
            if fallback == "refuse" or (fallback == "other user" and os.geteuid()):
                forkserver.send(control, CannotConfine(_CANNOT_CONFINE.format(why=error)))
                return
            print(f"Going on without Landlock ({error}): {fallback}.", file=sys.stderr)
            confine = become_other_user if fallback == "other user" else None
        _warm(libraries)
        forkserver.send(control, root)
        while True:  # until `control` closes
            forkserver.serve(control, partial(_become_notebook, server, confine))
            _warm(forkserver.receive_trusted(control))
    finally:
        remove_tree(root)


def _warm(libraries: list[str]) -> None:
    from autograder.sandbox import warm_up

    warm_up.libraries(libraries)
    warm_up.own_paths()
    gc.freeze()  # or each fork's first collection would copy every page
    huge_pages.collapse()


def _prepare_confinement(secrets: list[Path], root: Path) -> Confine:
    if sys.platform != "linux":
        raise OSError(f"it runs {sys.platform}")
    from autograder.sandbox.isolation.confine import Confinement

    confine = Confinement([*secrets, *paths.own_package()], root, root / SHARED).apply
    if not (trial := os.fork()):
        try:
            confine(root)
            os._exit(0)
        except OSError as error:
            os._exit(error.errno or 1)
    if code := os.waitstatus_to_exitcode(os.waitpid(trial, 0)[1]):
        raise OSError(f'the kernel answered "{os.strerror(code)}"')
    return confine


def _become_library_parent(
    libraries: list[str], notebook: Callable[[socket.socket], None], control: socket.socket
) -> None:
    """Import more, and fork notebooks from here. Decline if that adds nothing, or a thread."""
    # The warm parent kills this group without warning. The server needs to outlive that, to kill
    # the groups of its own notebooks, and it ends when `control` closes.
    if server := os.fork():
        os.waitpid(server, 0)
        return
    os.setpgid(0, 0)
    missing = [name for name in libraries if name not in sys.modules]
    if missing:
        _warm(missing)
    is_useful = not sys.modules.keys().isdisjoint(missing) and psutil.Process().num_threads() == 1
    forkserver.send(control, is_useful)
    forkserver.serve(control, notebook)


def _become_notebook(server: "Server", confine: Confine | None, channel: socket.socket) -> None:
    request = forkserver.receive_trusted(channel)
    if isinstance(request, list):
        _become_library_parent(request, partial(_become_notebook, server, confine), channel)
        return
    scratch, folder, limits = request
    os.chdir(folder)
    limits.apply()
    inherited = _open_descriptors()
    listeners = [each for each in [confine(scratch) if confine else None] if each is not None]
    socket.send_fds(channel, [os.getpid().to_bytes(4)], listeners)
    for listener in listeners:
        os.close(listener)
    _blank_descriptors(inherited, keep=channel.fileno())
    gc.enable()
    server.serve(channel, scratch)


def _open_descriptors() -> list[int]:
    listed = [int(name) for name in os.listdir("/dev/fd")]  # the listing's own is closed by now
    return [descriptor for descriptor in listed if os.path.lexists(f"/dev/fd/{descriptor}")]


def _blank_descriptors(inherited: list[int], keep: int) -> None:
    """Point inherited descriptors at /dev/null.

    If they were closed, a library that still holds the number would write to some new file.
    """
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in inherited:
        if descriptor not in (keep, nothing):
            os.dup2(nothing, descriptor)
    os.close(nothing)


if __name__ == "__main__":
    with contextlib.suppress(*forkserver.GONE):
        main()
    os._exit(0)  # taking the libraries apart takes a noticeable time
