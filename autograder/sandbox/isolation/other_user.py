"""For a throwaway container whose kernel has no Landlock: run each notebook as its own user.

Secrets are then protected by their file modes alone, and nothing closes the network.
"""

import os
from pathlib import Path

_FIRST_UID, _UIDS = 20_000, 40_000


def become_other_user(scratch: Path) -> None:
    uid = _FIRST_UID + os.getpid() % _UIDS  # not the one that runs the solution
    scratch.parent.chmod(0o711)
    for path in (scratch, *scratch.rglob("*")):
        os.chown(path, uid, uid)
    os.setgroups([])
    os.setgid(uid)
    os.setuid(uid)
