"""Runs a command as on a kernel that lacks something: `restricted.py LACK,LACK COMMAND...`.

Only that command and its children are affected.
"""

import errno
import os
import sys
from pathlib import Path

import landlock
import pyseccomp as seccomp

from autograder.sandbox.isolation import libc

NEW_USERS, NEW_MOUNTS = 0x10000000, 0x20000
BIND, RECURSIVE, PRIVATE = 0x1000, 0x4000, 0x40000


def without_landlock(rules):
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), 444)


def without_namespaces(rules):
    """As under Docker's profile, or on a hardened system."""
    rules.add_rule(seccomp.ERRNO(errno.EPERM), "unshare")
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")
    new_users = seccomp.Arg(0, seccomp.MASKED_EQ, NEW_USERS, NEW_USERS)
    rules.add_rule(seccomp.ERRNO(errno.EPERM), "clone", new_users)


def without_listener(rules):
    """Take the one listener, as WSL2 does. It lasts while its descriptor is open."""
    rules.add_rule(seccomp.NOTIFY, "acct")


def without_moves(_):
    """A ruleset that does not name the right to move files forbids it, as ABI 1 always does."""
    landlock.Ruleset(landlock.FSAccess.MAKE_BLOCK).apply()


def without_seccomp(rules):
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "seccomp")


def without_private_python(_):
    """Let other users reach Python, even in root's home. This needs root, and a mount namespace."""
    libc.call("unshare", NEW_MOUNTS)
    libc.call("mount", None, b"/", None, RECURSIVE | PRIVATE, None)
    needed = {Path(sys.base_prefix), Path(sys.prefix), Path(__file__).parents[2]}
    opened = {path: os.open(path, os.O_PATH) for path in sorted(needed)}
    for path, descriptor in opened.items():
        for folder in reversed(path.parents):
            if folder.exists() and not folder.stat().st_mode & 0o001:
                libc.call("mount", b"tmpfs", bytes(folder), b"tmpfs", 0, b"mode=755")
        if not path.exists():
            path.mkdir(parents=True)
            source = b"/proc/self/fd/%d" % descriptor
            libc.call("mount", source, bytes(path), None, BIND | RECURSIVE, None)


if __name__ == "__main__":
    lacks, *command = sys.argv[1:]
    rules = seccomp.SyscallFilter(seccomp.ALLOW)
    for lack in lacks.split(","):
        globals()[f"without_{lack}"](rules)
    rules.load()
    for link in Path("/proc/self/fd").iterdir():
        if "seccomp notify" in os.path.realpath(link):
            os.set_inheritable(int(link.name), True)
    os.execvp(command[0], command)
