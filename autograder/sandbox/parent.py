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
from autograder.sandbox.client import GREETING, SHARED, SUPPORT_FOLDER, Fallback
from autograder.sandbox.isolation import paths
from autograder.sandbox.isolation.confine import Confinement, choose
from autograder.sandbox.isolation.layout import Layout
from autograder.sandbox.isolation.trial import Confine, Confined

if TYPE_CHECKING:
    from autograder.sandbox.runtime.server import Server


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
        (root / SHARED).chmod(0o755)  # whatever the umask, for a notebook that is another user
        server = Server()
        libraries, secrets, confined, fallback = forkserver.receive_trusted(control)
        sys.path[:] = paths.libraries(secrets)
        private_tmp.keep_real([root, sys.prefix, *sys.path, *secrets, *paths.own_package()])
        layout = Layout([*secrets, *paths.own_package()], root, root / SHARED)
        try:
            confinement = _confinement(layout, fallback) if confined else None
        except CannotConfine as refusal:
            forkserver.send(control, refusal)
            return
        confine = confinement.confine if confinement else lambda _: Confined(os.getpid())
        _warm(libraries)
        forkserver.send(control, (root, confinement and confinement.report))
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


def _confinement(layout: Layout, fallback: Fallback) -> Confinement | None:
    try:
        return choose(layout)
    except CannotConfine:
        if fallback == "refuse":
            raise
    return None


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


def _become_notebook(server: "Server", confine: Confine, channel: socket.socket) -> None:
    request = forkserver.receive_trusted(channel)
    if isinstance(request, list):
        _become_library_parent(request, partial(_become_notebook, server, confine), channel)
        return
    scratch, folder, limits = request
    os.chdir(folder)
    limits.apply()
    inherited = _open_descriptors()
    group = os.getpgrp()
    confined = confine(scratch)
    listeners = [] if confined.listener is None else [confined.listener]
    socket.send_fds(channel, [GREETING.pack(group, confined.pid)], listeners)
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
