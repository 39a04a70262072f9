"""Tries a means of confinement on a fork, before any notebook depends on it.

A kernel can accept every rule and still refuse what honest code needs, or allow what it must not.
"""

import errno
import os
import shlex
import socket
import stat
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from autograder.files import remove_tree
from autograder.sandbox import forkserver
from autograder.sandbox.isolation import group, paths
from autograder.sandbox.isolation.layout import Layout, Unavailable
from autograder.sandbox.isolation.mounts import mounts

# Landlock's rules are for inodes, and these file systems may give a file a new one at any time.
_HOST_SHARES = "9p", "drvfs", "fakeowner", "fuse", "virtiofs"
_EXPOSED = (
    "Every user can read the course or the submissions. Move them into a folder that only root "
    "can enter, or run: chmod o-rwx {paths}"
)
# Linux lets nobody write to a running program, but gVisor does, and so does overlayfs on 5.10.
_PYTHON_IS_WRITABLE = (
    "This kernel would let a notebook overwrite Python. Use a Python that another user owns."
)


@dataclass(frozen=True)
class Confined:
    """What the judge needs to know of a process that has been confined."""

    pid: int  # as it is seen from outside
    listener: int | None = None  # the descriptor on which forks and signals wait for approval


Confine = Callable[[Path], Confined]  # given the scratch folder


@dataclass(frozen=True)
class Findings:
    can_move_files: bool  # from one folder to another
    can_read_other_processes: bool
    can_add_up_memory: bool


def run(confine: Confine, layout: Layout, closed: list[Path]) -> Findings:
    """Raise `Unavailable` if it fails. `closed` are paths that only their modes protect."""
    scratch = Path(tempfile.mkdtemp(dir=layout.root))
    (data := layout.shared / "trial").touch()
    data.chmod(0o644)
    needed = [path for path in (*_libraries(layout), data) if _is_ours_to_read(path)]
    forkserver.adopt_orphans()
    ours, theirs = socket.socketpair()
    if not (leader := os.fork()):
        try:
            os.setpgid(0, 0)
            ours.close()
            forkserver.send(theirs, _attempt(confine, scratch, needed, closed))
            theirs.recv(1)  # stay to be looked at
        finally:
            os._exit(0)
    theirs.close()
    try:
        return _findings(ours)
    finally:
        ours.close()
        forkserver.end_group(leader)
        data.unlink()
        remove_tree(scratch)


def _libraries(layout: Layout) -> Iterator[Path]:
    """What to open: each folder of `sys.path`, the parts that it is allowed in, and a file."""
    readable = paths.readable([*layout.secrets, layout.root])
    for entry in filter(os.path.isdir, sys.path):
        folder = os.path.realpath(entry)
        if folder in readable.listable:
            inside = (tree for tree in readable.trees if os.path.dirname(tree) == folder)
            # Python does without bytecode, which the judge may just have written for itself alone.
            parts = [tree for tree in inside if os.path.basename(tree) != "__pycache__"]
        else:
            parts = [] if Path(folder) in layout.secrets else [entry]
        yield from map(Path, parts)
        yield from islice((file for part in parts for file in _files(part)), 1)


def _files(folder: str) -> Iterator[Path]:
    files = (Path(top, name) for top, _, names in os.walk(folder) for name in names)
    return (file for file in files if stat.S_ISREG(file.lstat().st_mode))


def _is_ours_to_read(path: Path) -> bool:
    return (path.is_file() or path.is_dir()) and os.access(path, os.R_OK)


def _attempt(
    confine: Confine, scratch: Path, needed: list[Path], closed: list[Path]
) -> tuple[int, bool, bool] | Exception:
    """In the fork: return its pid and the first two `Findings`, or else what went wrong."""
    environment = f"/proc/{os.getppid()}/environ"
    try:
        os.chdir(scratch)
        pid = confine(scratch).pid
        for path in needed:
            os.close(os.open(path, os.O_RDONLY))
        os.close(os.open(os.devnull, os.O_RDWR))
        (scratch / "file").write_bytes(b"")
        if _can_open("/proc/self/exe", os.O_WRONLY):  # a link that leads past a namespace's mounts
            return Unavailable(_PYTHON_IS_WRITABLE)
        if exposed := [str(path) for path in closed if _is_exposed(path)]:
            return Unavailable(_EXPOSED.format(paths=shlex.join(exposed)))
        return pid, _can_move(scratch / "file"), _can_open(environment, os.O_RDONLY)
    except Exception as error:
        return error


def _is_exposed(path: Path) -> bool:
    """It is tried, since a shared drive may show modes that it does not enforce."""
    return _can_open(path, os.O_RDONLY | os.O_NONBLOCK) or _can_open(f"{path}/.", os.O_PATH)


def _can_open(path: str | Path, flags: int) -> bool:
    try:
        os.close(os.open(path, flags))
    except OSError:
        return False
    return True


def _can_move(file: Path) -> bool:
    (folder := file.with_name("folder")).mkdir()
    try:
        file.rename(folder / file.name)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        return False
    return True


def _findings(channel: socket.socket) -> Findings:
    try:
        outcome = forkserver.receive_trusted(channel)
    except forkserver.GONE:
        raise Unavailable("The kernel killed the process that tried it.") from None
    if isinstance(outcome, OSError) and outcome.filename:
        raise Unavailable(_advice(Path(outcome.filename).resolve()))
    if isinstance(outcome, Exception):
        raise outcome
    pid, can_move_files, can_read_other_processes = outcome
    try:
        os.kill(pid, 0)
    except PermissionError:
        raise Unavailable("Notebooks could not be stopped. Give the container CAP_KILL.") from None
    return Findings(can_move_files, can_read_other_processes, group.can_add_up_memory(pid))


def _advice(path: Path) -> str:
    above = [each for each in mounts() if path.is_relative_to(each.point)]
    mount = max(reversed(above), key=lambda each: len(each.point.parts), default=None)
    if mount and mount.kind.startswith(_HOST_SHARES):
        return (
            f"Notebooks could not use {path}, because {mount.point} is a shared drive "
            f"({mount.kind}). Keep Python's environment and TMPDIR on Linux's own disk."
        )
    return (
        f"Notebooks could not use {path}. Keep Python's environment and TMPDIR on a local disk, "
        "where every user can reach them."
    )
