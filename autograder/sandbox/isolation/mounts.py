"""The calling process's mounts."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

_ESCAPE = re.compile(rb"\\([0-7]{3})")  # of a space, a tab, a newline or a backslash


@dataclass(frozen=True)
class Mount:
    root: Path  # the folder of the file system that is shown
    point: Path  # where it is shown
    kind: str
    options: list[str]  # the file system's own


def mounts(process: Path = Path("/proc/self")) -> list[Mount]:
    """Read them, in the order that they were made."""
    found = []
    for line in (process / "mountinfo").read_bytes().splitlines():
        before, _, after = line.partition(b" - ")
        root, point = map(_unescaped, before.split(b" ")[3:5])
        kind, *_, options = map(_unescaped, after.split(b" "))
        found.append(Mount(Path(root), Path(point), kind, options.split(",")))
    return found


def _unescaped(field: bytes) -> str:
    return os.fsdecode(_ESCAPE.sub(lambda match: bytes([int(match[1], 8)]), field))
