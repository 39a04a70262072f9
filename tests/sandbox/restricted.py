"""Runs a command as on a kernel that lacks something: `restricted.py LACK,LACK COMMAND...`.

Only that command and its children are affected.
"""

import errno
import os
import sys
import tempfile
from pathlib import Path

import landlock
import pyseccomp as seccomp

from autograder.sandbox.isolation import libc

NEW_USERS, NEW_MOUNTS = 0x10000000, 0x20000
BIND, RECURSIVE, PRIVATE = 0x1000, 0x4000, 0x40000
NEEDED = sorted({Path(sys.base_prefix), Path(sys.prefix), Path(__file__).parents[2]})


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
    opened = {path: os.open(path, os.O_PATH) for path in NEEDED}
    for path, descriptor in opened.items():
        for folder in reversed(path.parents):
            if folder.exists() and not folder.stat().st_mode & 0o001:
                libc.call("mount", b"tmpfs", bytes(folder), b"tmpfs", 0, b"mode=755")
        if not path.exists():
            path.mkdir(parents=True)
            source = b"/proc/self/fd/%d" % descriptor
            libc.call("mount", source, bytes(path), None, BIND | RECURSIVE, None)


def without_host(_):
    """As in the grader's container. Changes are thrown away, but for those to the working folder."""
    libc.call("unshare", NEW_MOUNTS)
    libc.call("mount", None, b"/", None, RECURSIVE | PRIVATE, None)
    libc.call("mount", b"tmpfs", b"/dev/shm", b"tmpfs", 0, None)
    root, here = Path("/dev/shm/root"), Path.cwd()

    def mount(kind, path, options=""):
        point = root / Path(path).relative_to("/")
        point.mkdir(parents=True, exist_ok=True)
        flags = 0 if kind else BIND | RECURSIVE
        libc.call("mount", os.fsencode(path), bytes(point), kind, flags, options.encode())

    def overlay(path):
        upper, work = tempfile.mkdtemp(dir="/dev/shm"), tempfile.mkdtemp(dir="/dev/shm")
        os.chmod(upper, 0o755)
        mount(b"overlay", path, f"lowerdir={path},upperdir={upper},workdir={work}")

    overlay("/")
    for folder, mode in ("/dev", 755), ("/dev/shm", 1777), ("/tmp", 1777):
        mount(b"tmpfs", folder, f"mode={mode}")
    for path in NEEDED:  # which may be on other file systems
        overlay(path)
    for device in "dev/null", "dev/random", "dev/urandom", "dev/zero":
        real = os.stat(f"/{device}")
        os.mknod(root / device, real.st_mode, real.st_rdev)
        os.chmod(root / device, 0o666)
    for path in "/proc", "/sys", here:
        mount(None, path)
    os.chroot(root)
    os.chdir(here)
    os.symlink("/proc/self/fd", "/dev/fd")
    for folder in {folder for path in NEEDED for folder in path.parents}:
        folder.chmod(folder.stat().st_mode | 0o001)
    os.environ["AUTOGRADER_CONTAINER"] = "1"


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
