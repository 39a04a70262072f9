"""A process that prepares once and then forks on request: the warm parent, and the judge."""

import contextlib
import ctypes
import os
import pathlib
import pickle
import selectors
import signal
import socket
import struct
import subprocess
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NoReturn

from autograder.sandbox.protocol.message import read_exactly

GONE = (EOFError, ConnectionError)  # what talking to a dead process raises

_SIZE = struct.Struct("!Q")
_HEAD = 1 << 16
_FORK, _INTERRUPT = b"f", b"i"
_PR_SET_CHILD_SUBREAPER = 36


def send_bytes(channel: socket.socket, content: bytes) -> None:
    """The head goes with the size, so that a short message wakes its reader once."""
    channel.sendall(_SIZE.pack(len(content)) + content[:_HEAD])
    if len(content) > _HEAD:
        channel.sendall(memoryview(content)[_HEAD:])


def receive_bytes(channel: socket.socket) -> bytearray:
    return read_exactly(channel, *_SIZE.unpack(read_exactly(channel, _SIZE.size)))


def send(channel: socket.socket, value: object) -> None:
    send_bytes(channel, pickle.dumps(value))


def receive_trusted(channel: socket.socket) -> Any:
    """Unpickle. Never for a channel whose other end has run a student's code."""
    return pickle.loads(receive_bytes(channel))


def kill_group(leader: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):  # macOS, for zombies
        os.killpg(leader, signal.SIGKILL)


class Child:
    """One fork. Its process group lives until this is closed or its owner dies."""

    def __init__(self, control: socket.socket) -> None:
        self.channel, their_channel = socket.socketpair()
        self._liveness_socket, their_liveness_socket = socket.socketpair()
        with (
            their_channel,
            their_liveness_socket,
            contextlib.suppress(*GONE),
        ):  # the channel will say so
            socket.send_fds(
                control, [_FORK], [their_channel.fileno(), their_liveness_socket.fileno()]
            )

    def close(self) -> None:
        self.channel.close()
        self._liveness_socket.close()

    def finish(self) -> None:
        """Close it once it has ended by itself, as a server does when its channel is shut."""
        with contextlib.suppress(OSError):
            self.channel.shutdown(socket.SHUT_WR)
            self.channel.recv(1)
        self.close()


class ForkServer:
    """Starts `python -m module`, whose standard input is the other end of `control`."""

    def __init__(
        self,
        module: str,
        environment: Mapping[str, str],
        python: str | pathlib.Path = sys.executable,
    ) -> None:
        self.control, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [python, "-P", "-m", module],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                env=environment,
                start_new_session=True,  # it must outlive a Ctrl-C or a kill, to clean up
            )

    def fork(self) -> Child:
        return Child(self.control)

    def interrupt(self) -> None:
        self.control.sendall(_INTERRUPT)

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self.control.shutdown(socket.SHUT_RDWR)  # which also wakes a thread that is reading
        self.control.close()
        self._process.wait()


def take_control() -> socket.socket:
    """In the server: its end of the control socket."""
    # The client may be Python 3.13, which pickles paths under this name, and the server another.
    sys.modules.setdefault("pathlib._local", pathlib)
    control = socket.socket(fileno=os.dup(0))
    with open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), 0)
    return control


@contextlib.contextmanager
def exit_if_abandoned(control: socket.socket) -> Iterator[None]:
    """In the server, while it prepares: do not outlive a client that has gone."""

    def look(*_: object) -> None:
        with contextlib.suppress(BlockingIOError):
            if not control.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT):
                os._exit(0)

    signal.signal(signal.SIGALRM, look)
    signal.setitimer(signal.ITIMER_REAL, 0.2, 0.2)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, signal.SIG_DFL)


def serve(control: socket.socket, main: Callable[[socket.socket], None]) -> None:
    """In the server: fork `main` for each request. It returns at `interrupt` or `close`.

    By then all the forks are dead.
    """
    adopt_orphans()
    dying: set[int] = set()
    with selectors.PollSelector() as selector:
        selector.register(control, selectors.EVENT_READ)
        try:
            while True:
                for key, _ in selector.select(timeout=1 if dying else None):
                    if key.fileobj is not control:
                        kill_group(key.data)
                        dying.add(key.data)
                        selector.unregister(key.fd)
                        os.close(key.fd)
                        continue
                    request, descriptors, _, _ = socket.recv_fds(control, 1, 2)
                    if request != _FORK:
                        return
                    channel, liveness_socket = descriptors
                    if not (pid := os.fork()):
                        inherited = [
                            liveness_socket,
                            *(key.fd for key in selector.get_map().values()),
                        ]
                        _run_child(main, channel, inherited)
                    os.close(channel)
                    with contextlib.suppress(OSError):  # both try, so that neither is too late
                        os.setpgid(pid, pid)
                    selector.register(liveness_socket, selectors.EVENT_READ, pid)
                dying = {group for group in dying if not _reap(group, os.WNOHANG)}
        finally:
            for group in dying | {key.data for key in selector.get_map().values() if key.data}:
                end_group(group)


def adopt_orphans() -> None:
    """Become the parent of our forks' orphans, which a container's first process may never reap."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def end_group(leader: int) -> None:
    """Kill a group of our own forks, and wait for them."""
    kill_group(leader)
    _reap(leader, 0)


def _run_child(main: Callable[[socket.socket], None], channel: int, others: list[int]) -> NoReturn:
    try:
        os.setpgid(0, 0)
        for descriptor in others:
            os.close(descriptor)
        main(socket.socket(fileno=channel))
    except GONE:
        pass
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(0)


def _reap(group: int, options: int) -> bool:
    """Whether the group is gone. Until then its id cannot be reused, so killing it is safe."""
    try:
        while os.waitpid(-group, options)[0]:
            pass
    except ChildProcessError:
        return True
    return False
