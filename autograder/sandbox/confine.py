"""Landlock, seccomp and the loss of root's powers, applied to the calling process for good."""

import ctypes
import os
import struct
from pathlib import Path
from typing import Any

from landlock import FSAccess, Ruleset

from autograder.sandbox import syscalls
from autograder.sandbox.paths import Readable

_CAPABILITY_VERSION = 0x20080522
_CAP_DAC_READ_SEARCH = 1 << 2
_SECCOMP_SET_MODE_FILTER = 1
_SECCOMP_FILTER_FLAG_NEW_LISTENER = 8
_BPF_INSTRUCTION_BYTES = 8

_libc = ctypes.CDLL(None, use_errno=True)


class Confinement:
    """Prepared once in the warm parent, and applied in each fork."""

    def __init__(self, readable: Readable, shared: Path) -> None:
        ctypes.set_errno(0)  # the landlock package takes a stale errno for a failure
        self._handled = FSAccess.all()
        self._writable = self._handled & ~(FSAccess.MAKE_CHAR | FSAccess.MAKE_BLOCK)
        file = FSAccess.READ_FILE | FSAccess.EXECUTE
        self._rules: list[tuple[str, Any]] = [
            *((path, file | FSAccess.READ_DIR) for path in readable.trees if os.path.isdir(path)),
            *((path, file) for path in readable.trees if not os.path.isdir(path)),
            *((path, FSAccess.READ_DIR) for path in readable.listable),
            (str(shared), FSAccess.READ_FILE),
            ("/proc/self", FSAccess.READ_FILE | FSAccess.READ_DIR),
            (os.devnull, FSAccess.all_file()),
        ]
        self._filter = ctypes.create_string_buffer(program := syscalls.program(), len(program))
        self._seccomp = syscalls.number("seccomp")

    def apply(self, scratch: Path) -> int:
        """Returns the descriptor on which forks and signals wait for approval."""
        Path("/proc/self/oom_score_adj").write_bytes(b"1000")  # before the grader, if one must go
        ctypes.set_errno(0)
        ruleset = Ruleset(self._handled)
        for path, access in (*self._rules, (str(scratch), self._writable)):
            ruleset.allow(path, rules=access)
        ruleset.apply()
        os.close(ruleset._fd)

        # Root may still read a library that another user installed, if Landlock agrees.
        header = ctypes.create_string_buffer(struct.pack("Ii", _CAPABILITY_VERSION, 0))
        held = (ctypes.c_uint32 * 6)()  # effective, permitted and inheritable, twice
        _check(_libc.capget(header, held))
        kept = held[1] & _CAP_DAC_READ_SEARCH
        _check(_libc.capset(header, (ctypes.c_uint32 * 6)(kept, kept)))

        length = len(self._filter) // _BPF_INSTRUCTION_BYTES
        program = struct.pack("HP", length, ctypes.addressof(self._filter))
        flags = _SECCOMP_FILTER_FLAG_NEW_LISTENER
        return _check(_libc.syscall(self._seccomp, _SECCOMP_SET_MODE_FILTER, flags, program))


def _check(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
