"""Landlock, seccomp and the loss of root's powers, applied to the calling process for good."""

import ctypes
import os
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from landlock import FSAccess, Ruleset

from autograder.sandbox.isolation import paths, syscalls

_Rule = tuple[str | Path, Any]

_CAPABILITY_VERSION = 0x20080522
_CAP_DAC_READ_SEARCH = 1 << 2
_SECCOMP_SET_MODE_FILTER = 1
_SECCOMP_FILTER_FLAG_NEW_LISTENER = 8
_BPF_INSTRUCTION_BYTES = 8
_READ = FSAccess.READ_FILE | FSAccess.READ_DIR

_libc = ctypes.CDLL(None, use_errno=True)


class Confinement:
    """Prepared once in the warm parent, and applied in each fork.

    A file must be allowed by two layers of rules. The first leaves out the secrets, takes hundreds
    of rules to do so, and is made once. The second leaves out other notebooks and processes.
    """

    def __init__(self, secrets: list[Path], root: Path, shared: Path) -> None:
        """`root` holds `shared` and every scratch folder."""
        ctypes.set_errno(0)  # the landlock package takes a stale errno for a failure
        self._writable = FSAccess.all() & ~(FSAccess.MAKE_CHAR | FSAccess.MAKE_BLOCK)
        self._without_secrets = _ruleset(
            [*_rules(paths.readable(secrets)), ("/proc", _READ), (root, self._writable)]
        )
        self._without_others: list[_Rule] = [
            *_rules(paths.readable([root])),
            ("/proc/self", _READ),
            (shared, FSAccess.READ_FILE),
        ]
        self._filter = ctypes.create_string_buffer(program := syscalls.program(), len(program))
        self._seccomp = syscalls.number("seccomp")

    def apply(self, scratch: Path) -> int:
        """Returns the descriptor on which forks and signals wait for approval."""
        Path("/proc/self/oom_score_adj").write_bytes(b"1000")  # before the grader, if one must go
        # Landlock's rule is for an inode, and /proc makes a new one if the kernel has dropped the
        # old from its cache. It cannot drop one that is open, so this is never closed.
        os.open("/proc/self", os.O_PATH)
        own = _ruleset([*self._without_others, (scratch, self._writable)])
        for layer in own, self._without_secrets:
            layer.apply()
            os.close(layer._fd)  # or the notebook could add rules for those that come after it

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


def _rules(readable: paths.Readable) -> Iterator[_Rule]:
    for path in readable.trees:
        yield path, FSAccess.EXECUTE | (_READ if os.path.isdir(path) else FSAccess.READ_FILE)
    for path in readable.listable:
        yield path, FSAccess.READ_DIR
    yield os.devnull, FSAccess.all_file()


def _ruleset(rules: list[_Rule]) -> Any:
    ctypes.set_errno(0)
    ruleset = Ruleset(FSAccess.all())
    for path, access in rules:
        ruleset.allow(path, rules=access)
    return ruleset


def _check(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
