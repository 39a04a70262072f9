"""Gives a fork its own position in each open file, which it would share with its parent."""

import contextlib
import fcntl
import os
import resource
import stat

_MAX_DESCRIPTORS = 1024


def positions() -> dict[int, int]:
    """The position in each open regular file, by its descriptor."""
    found = {}
    most, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    for descriptor in range(min(most, _MAX_DESCRIPTORS)):  # a fork may not list /dev/fd
        try:
            if stat.S_ISREG(os.fstat(descriptor).st_mode):
                found[descriptor] = os.lseek(descriptor, 0, os.SEEK_CUR)
        except OSError:
            continue
    return found


def reopen(at: dict[int, int]) -> None:
    """Open each file again under the same descriptor, and go to its position."""
    for descriptor, position in at.items():
        with contextlib.suppress(OSError):
            flags = fcntl.fcntl(descriptor, fcntl.F_GETFL) & (os.O_ACCMODE | os.O_APPEND)
            own = os.open(f"/proc/self/fd/{descriptor}", flags)
            os.lseek(own, position, os.SEEK_SET)
            os.dup2(own, descriptor, os.get_inheritable(descriptor))
            os.close(own)
