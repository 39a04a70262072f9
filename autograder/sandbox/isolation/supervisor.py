"""Approves or refuses each fork and signal, which the seccomp filter holds until it is told."""

import contextlib
import errno
import fcntl
import struct

from autograder.sandbox.isolation import group, syscalls
from autograder.sandbox.limits import MAX_TASKS

# From <linux/seccomp.h>.
_RECEIVE, _SEND = 0xC0502100, 0xC0182101
_REQUEST = struct.Struct("=Q8xi12xi44x")  # its id, the system call, and the first argument
_RESPONSE = struct.Struct("=QqiI")
_CONTINUE = 1

_SIGNALS = {syscalls.number(name) for name in syscalls.SIGNALS}


class SeccompSupervisor:
    def __init__(self, listener: int, leader: int, spare_tasks: int) -> None:
        self._listener = listener
        self._leader = leader
        self._cap = MAX_TASKS + spare_tasks
        self._tasks = 1  # at most this many: ends are noticed only by counting again

    def answer(self) -> bool:
        """Answer one request. False if it was for more tasks than the group may have."""
        request = bytearray(_REQUEST.size)
        with contextlib.suppress(FileNotFoundError, InterruptedError):  # the caller has moved on
            fcntl.ioctl(self._listener, _RECEIVE, request)
            key, syscall, target = _REQUEST.unpack(request)
            if syscall not in _SIGNALS and not self._has_room():
                return False
            # Letting the call go on is safe because no pointer was followed to decide it.
            if syscall in _SIGNALS and not self._is_inside(target):
                response = _RESPONSE.pack(key, 0, -errno.ESRCH, 0)
            else:
                response = _RESPONSE.pack(key, 0, 0, _CONTINUE)
            fcntl.ioctl(self._listener, _SEND, response)
        return True

    def _is_inside(self, target: int) -> bool:
        return target in (0, -self._leader) or group.contains(self._leader, target)

    def _has_room(self) -> bool:
        if self._tasks >= self._cap:
            self._tasks = sum(group.threads(self._leader))
        self._tasks += 1
        return self._tasks <= self._cap
