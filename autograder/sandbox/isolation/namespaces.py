"""User, mount and PID namespaces, for where Landlock or a seccomp listener is not to be had.

The notebook's root is a new file system that shows, each at its usual path, what Landlock would
let it read, and its scratch folder. Its PID namespace has no process but its own. bubblewrap does
the same, but only for a program that it starts, and a notebook is a fork of the warm parent.

    the fork            makes the namespaces, starts the two below, and ends
     +- init            only sleeps: as PID 1, the notebook would be deaf to its own signals
     +- the notebook    returns from `enter`

All three stay in the fork's process group.
"""

import contextlib
import os
import signal
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NoReturn

from autograder.sandbox.isolation import libc, paths
from autograder.sandbox.isolation.layout import Layout, Unavailable
from autograder.sandbox.isolation.mounts import mounts

_NEW_MOUNTS, _NEW_USERS, _NEW_PIDS = 0x20000, 0x10000000, 0x20000000
_READ_ONLY, _REMOUNT, _BIND, _RECURSIVE, _PRIVATE = 1, 0x20, 0x1000, 0x4000, 0x40000
_LOCKED = 2 | 4 | 8  # nosuid, nodev and noexec, which a user namespace may not take off a mount
_PASS_THROUGH = 0o111  # the mode of a folder that cannot be listed or written to
_DEVICES = os.devnull, "/dev/fd", "/dev/stdin", "/dev/stdout", "/dev/stderr"
_FORBIDDEN = (
    "User namespaces are forbidden ({why}). An administrator allows them with "
    "`sysctl user.max_user_namespaces=10000`, and in a container with its seccomp profile."
)


class Namespaces:
    """Planned once in the warm parent, and entered by each fork."""

    def __init__(self, layout: Layout) -> None:
        self._view = layout.root / "view"  # where the new root is put together
        self._view.mkdir(exist_ok=True)
        self._unreadable = layout.root / "unreadable"  # which covers a secret that is a file
        self._unreadable.touch(0)
        names = {*paths.roots(), *map(Path, (*_DEVICES, sys.executable)), layout.shared}
        self._links = dict(link for name in names if name.exists() for link in _links(name))
        shown = {name.resolve() for name in (*paths.roots(), layout.shared)}
        hidden = {secret.resolve() for secret in (*layout.secrets, layout.root) if secret.exists()}
        self._layers = _layers({path for path in shown if not _is_in_proc(path)}, hidden)

    def enter(self, scratch: Path) -> int:
        """Return in a new process, with the id that it has outside. It must drop capabilities."""
        _unshare()
        folder, outside = os.getcwd(), os.open("/proc", os.O_RDONLY)
        last_descriptor = max(map(int, os.listdir("/proc/self/fd")))
        self._build_view(scratch)
        os.chroot(self._view)  # which only a capability and a call that seccomp forbids could undo
        os.chdir(folder)
        if not os.fork():
            _be_init(last_descriptor)
        if os.fork():
            os._exit(0)
        _mount("proc", Path("/proc"), "proc", _READ_ONLY | _LOCKED)
        pid = int(os.readlink("self", dir_fd=outside))
        os.close(outside)
        return pid

    def _build_view(self, scratch: Path) -> None:
        _mount(None, Path("/"), None, _RECURSIVE | _PRIVATE)
        self._cover(Path("/"))
        self._make_folder(Path("/proc"))
        for path, is_shown in self._layers:
            if is_shown:
                self._bind(path, path)
            elif path.is_dir():
                self._cover(path)
            elif path.exists():
                self._bind(self._unreadable, path)
        for link, target in self._links.items():
            if not os.path.lexists(self._inside(link)):
                self._make_folder(link.parent)
                self._inside(link).symlink_to(target)
        self._make_folder(scratch)  # while that can be done
        self._make_read_only()
        for writable in scratch, Path(os.devnull):
            self._bind(writable, writable)

    def _inside(self, path: Path) -> Path:
        return self._view / path.relative_to("/")

    def _make_folder(self, folder: Path) -> None:
        if not self._inside(folder).exists():
            self._make_folder(folder.parent)
            self._inside(folder).mkdir(_PASS_THROUGH)

    def _cover(self, folder: Path) -> None:
        _mount("tmpfs", self._inside(folder), "tmpfs", 0, f"mode={_PASS_THROUGH:o}")

    def _bind(self, source: Path, path: Path) -> None:
        self._make_folder(path if source.is_dir() else path.parent)
        if not self._inside(path).exists():
            self._inside(path).touch()
        _mount(source, self._inside(path), None, _BIND | _RECURSIVE)

    def _make_read_only(self) -> None:
        """Each mount by itself, as a bind brings those below it. The root's mode closes it."""
        for point in {each.point for each in mounts() if self._view in each.point.parents}:
            with contextlib.suppress(FileNotFoundError):  # it has been covered
                locked = os.statvfs(point).f_flag & _LOCKED
                _mount(None, point, None, _REMOUNT | _BIND | _READ_ONLY | locked)


def _layers(shown: set[Path], hidden: set[Path]) -> list[tuple[Path, bool]]:
    """The mounts to make, outermost first, and whether each shows its path or covers it."""
    layers: dict[Path, bool] = {}
    for path in sorted(shown | hidden):
        is_visible = next((layers[above] for above in path.parents if above in layers), False)
        if is_visible != (is_shown := path not in hidden):
            layers[path] = is_shown
    return list(layers.items())


def _links(path: Path) -> Iterator[tuple[Path, Path]]:
    """The symbolic links that are followed on the way to `path`, with their targets."""
    for step in path, *path.parents:
        if step.is_symlink() and not _is_in_proc(link := step.parent.resolve() / step.name):
            yield link, link.readlink()
            yield from _links(link.parent / link.readlink())


def _is_in_proc(path: Path) -> bool:
    return path.is_relative_to("/proc")


def _unshare() -> None:
    """Enter new namespaces, as the same user."""
    uid, gid = os.geteuid(), os.getegid()
    try:
        libc.call("unshare", _NEW_USERS | _NEW_MOUNTS | _NEW_PIDS)
        with contextlib.suppress(FileNotFoundError), open("/proc/self/setgroups", "r+") as file:
            file.write("deny")
        Path("/proc/self/uid_map").write_text(f"{uid} {uid} 1")
        Path("/proc/self/gid_map").write_text(f"{gid} {gid} 1")
    except OSError as error:
        raise Unavailable(_FORBIDDEN.format(why=error.strerror)) from None


def _mount(
    source: str | Path | None, point: Path, kind: str | None, flags: int, options: str = ""
) -> None:
    names = [os.fsencode(each) if each else None for each in (source, point, kind)]
    try:
        libc.call("mount", *names, flags, options.encode() or None)
    except OSError as error:
        raise OSError(error.errno, f"Cannot mount {source or point}: {error.strerror}") from None


def _be_init(last_descriptor: int) -> NoReturn:
    signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    os.closerange(0, last_descriptor + 1)
    while True:
        signal.pause()
