"""Lets `multiprocessing` work without /dev/shm or named sockets, which every user can reach."""

import _multiprocessing
import _posixshmem
import ctypes
import mmap
import multiprocessing.connection
import multiprocessing.context
import multiprocessing.heap
import multiprocessing.managers
import os
import socket
import sys
import tempfile
from typing import Any

import wrapt

from autograder.sandbox.runtime import shared_tensors

_CORES = 2  # the same on every machine, so that a pool is too
_SEMAPHORE_BYTES = 64

_libc = ctypes.CDLL(None)
_SemLock: Any = _multiprocessing.SemLock
_semaphores: list[mmap.mmap] = []
_manager_sockets: dict[str, tuple[socket.socket, socket.socket]] = {}


def install() -> None:
    os.cpu_count = lambda: _CORES
    # Its one thread would keep the notebook from being forked: see `judge.execution.states`.
    wrapt.register_post_import_hook(
        lambda std: setattr(std.tqdm, "monitor_interval", 0), "tqdm.std"
    )
    if sys.platform != "linux":
        return
    shared_tensors.install()
    modules: Any = multiprocessing
    contexts = modules.context._concrete_contexts
    contexts["spawn"] = contexts["forkserver"] = contexts["fork"]
    modules.context._default_context._default_context = contexts["fork"]
    modules.heap.Arena._dir_candidates = []
    modules.managers.listener_client["pickle"] = _Listener, _connect
    wrapt.wrap_function_wrapper(modules.managers.BaseManager, "start", _start_manager)
    vars(_multiprocessing)["SemLock"] = _AnonymousSemLock
    vars(_posixshmem).update(
        shm_open=lambda name, flags, mode=0o600: os.open(_shared_file(name), flags, mode),
        shm_unlink=lambda name: os.unlink(_shared_file(name)),
    )


class _AnonymousSemLock:
    """A semaphore in memory that forks share, instead of in a file under /dev/shm."""

    SEM_VALUE_MAX = _SemLock.SEM_VALUE_MAX

    def __new__(cls, kind: int, value: int, maximum: int, *_: object) -> Any:
        _semaphores.append(memory := mmap.mmap(-1, _SEMAPHORE_BYTES))
        address = ctypes.addressof(ctypes.c_char.from_buffer(memory))
        _libc.sem_init(ctypes.c_void_p(address), 1, value)
        return _SemLock._rebuild(address, kind, maximum, None)


def _shared_file(name: str) -> str:
    return os.path.join(tempfile.gettempdir(), name.lstrip("/"))


def _start_manager(start: Any, manager: Any, arguments: Any, keywords: Any) -> None:
    """Give a manager a socket pair as its address. A client connects by sending a socket."""
    manager._address = f"manager-{len(_manager_sockets)}"
    _manager_sockets[manager._address] = socket.socketpair()
    start(*arguments, **keywords)


class _Listener:
    def __init__(self, address: str, **_: object) -> None:
        self.address = address

    def accept(self) -> Any:
        _, [descriptor], _, _ = socket.recv_fds(_manager_sockets[self.address][0], 1, 1)
        return multiprocessing.connection.Connection(descriptor)


def _connect(address: str, authkey: bytes) -> Any:
    ours, theirs = multiprocessing.Pipe()
    with theirs:
        socket.send_fds(_manager_sockets[address][1], [b"c"], [theirs.fileno()])
    multiprocessing.connection.answer_challenge(ours, authkey)
    multiprocessing.connection.deliver_challenge(ours, authkey)
    return ours
