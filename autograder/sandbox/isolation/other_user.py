"""Under root: a user for each notebook, which cannot signal or look into another's processes."""

import getpass
import os
from pathlib import Path

from autograder.sandbox.isolation import libc
from autograder.sandbox.isolation.layout import Layout, Unavailable

_UNUSED_UIDS = range(0x7000_0000, 0x7040_0000)  # above those that systems give out; one a PID
_CONTAINER_UIDS = range(20_000, 60_000)  # where only 65,536 exist, and none is a person's
_PR_SET_DUMPABLE = 4


class OtherUser:
    """Prepared once in the warm parent. Each fork then becomes a user of its own."""

    def __init__(self, layout: Layout) -> None:
        if os.geteuid():
            raise Unavailable("Only root can run notebooks as another user.")
        layout.root.chmod(0o711)
        ranges = [line.split() for line in Path("/proc/self/uid_map").read_text().splitlines()]
        has_all = any(int(count) >= _UNUSED_UIDS.stop for _, _, count in ranges)
        self._uids = _UNUSED_UIDS if has_all else _CONTAINER_UIDS

    def become(self, scratch: Path) -> None:
        uid = self._uids[os.getpid() % len(self._uids)]
        os.environ["LOGNAME"] = getpass.getuser()  # libraries ask, and the new user has no name
        for path in (scratch, *scratch.rglob("*")):
            os.chown(path, uid, uid)
        os.setgroups([])
        os.setgid(uid)
        os.setuid(uid)
        libc.call("prctl", _PR_SET_DUMPABLE, 1, 0, 0, 0)  # or /proc/self would stay root's
