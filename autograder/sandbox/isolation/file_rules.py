"""Landlock's rules, which decide the files that a notebook can open."""

import ctypes
import errno
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from landlock import FSAccess, Ruleset

from autograder.sandbox.isolation import libc, paths
from autograder.sandbox.isolation.layout import Layout, Unavailable

_Rule = tuple[str | Path, Any]

_CREATE_RULESET, _ASK_VERSION = 444, 1
_READ = FSAccess.READ_FILE | FSAccess.READ_DIR
_ABSENT = {
    errno.ENOSYS: "The kernel has no Landlock. It came in Linux 5.13, and in RHEL 9.6.",
    errno.EOPNOTSUPP: "Landlock is off. Add `landlock` to `lsm=` on the kernel's command line.",
    errno.EPERM: "A seccomp profile forbids Landlock. Update the container's engine or profile.",
}


class FileRules:
    """Prepared once in the warm parent, and applied in each fork.

    A file must be allowed by two layers of rules. The first leaves out the secrets, takes hundreds
    of rules to do so, and is made once. The second leaves out other notebooks and processes.
    """

    def __init__(self, layout: Layout) -> None:
        try:
            libc.call("syscall", _CREATE_RULESET, None, 0, _ASK_VERSION)
        except OSError as error:
            raise Unavailable(_ABSENT.get(error.errno or 0, error)) from None
        ctypes.set_errno(0)  # the landlock package takes a stale errno for a failure
        self._writable = FSAccess.all() & ~(FSAccess.MAKE_CHAR | FSAccess.MAKE_BLOCK)
        self._without_secrets = _ruleset(
            [
                *_rules(paths.readable(layout.secrets)),
                ("/proc", _READ),
                (layout.root, self._writable),
            ]
        )
        self._without_others: list[_Rule] = [
            *_rules(paths.readable([layout.root])),
            ("/proc/self", _READ),
            (layout.shared, FSAccess.READ_FILE),
        ]

    def apply(self, scratch: Path) -> None:
        # Landlock's rule is for an inode, and /proc makes a new one if the kernel has dropped the
        # old from its cache. It cannot drop one that is open, so this is never closed.
        os.open("/proc/self", os.O_PATH)
        own = _ruleset([*self._without_others, (scratch, self._writable)])
        for layer in own, self._without_secrets:
            layer.apply()
            os.close(layer._fd)  # or the notebook could add rules for those that come after it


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
