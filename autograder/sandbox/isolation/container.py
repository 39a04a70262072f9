"""Makes a container safe for notebooks that only the modes of its files confine.

Such a notebook can read what every user can, and could leave what a hidden test gave it wherever
every user can write, for a later one to show. So it runs only in a container that is the grader's
alone, where there is nothing else to read and those places can be closed.
"""

import contextlib
import errno
import os
import re
import stat
from collections.abc import Iterator
from pathlib import Path

from autograder.sandbox.isolation import paths
from autograder.sandbox.isolation.layout import Unavailable

VARIABLE = "AUTOGRADER_CONTAINER"  # "1" from the Containerfile, "gradescope" from run_autograder

_SHARED_MACHINE = (
    "Notebooks could read what every user can, and pass on hidden tests through /tmp. Use the "
    f"grader's container (docs/platforms.md), or set {VARIABLE}=1 in one that only the grader uses."
)
# The kernel's files and installed software, which would take minutes to look through under gVisor.
_NOT_SEARCHED = re.compile(
    r"/proc|/sys|/var/lib/dpkg|(?!/var/).*/(s?bin|include|lib|share)"
    r"|.*-packages/[^.].*|.*/uv/archive-v\d+"
)


def is_gradescope() -> bool:
    return os.environ.get(VARIABLE) == "gradescope"


def close(secrets: list[Path]) -> list[Path]:
    """Close what is the container's to other users. Return all that must now keep them out.

    The course and the submissions may be the host's, so their modes are left to their owner.
    """
    if os.environ.get(VARIABLE) != "1" and not is_gradescope():
        raise Unavailable(_SHARED_MACHINE)
    for part in secret_parts(list(filter(paths.is_own_package, secrets))):
        _forbid(part, stat.S_IRWXO)
    parts = secret_parts(secrets)
    for entry, rights in _public("/", set(map(str, parts))):
        _forbid(Path(entry), rights)
    return parts


def secret_parts(secrets: list[Path]) -> list[Path]:
    """The largest parts of the secrets that hold no library, as a course with a .venv does."""
    libraries = {root.resolve() for root in paths.roots()}
    parts = {part for each in secrets if each.exists() for part in paths.without(each, libraries)}
    return sorted(part for part in parts if parts.isdisjoint(part.parents))


def _public(path: str, skip: set[str], is_in_temporary: bool = False) -> Iterator[tuple[str, int]]:
    """Yield the files and folders that other users can reach, with the rights they must not have.

    uv's lock files can be written by all, and an image may have the autograder's zip in its /tmp.
    """
    if path in skip or (not is_in_temporary and _NOT_SEARCHED.fullmatch(path)):
        return
    with contextlib.suppress(FileNotFoundError):
        mode = os.lstat(path).st_mode  # a listing would call a mounted /dev/null a file
        if stat.S_ISREG(mode):
            if rights := mode & (stat.S_IRWXO if is_in_temporary else stat.S_IWOTH):
                yield path, rights
        elif stat.S_ISDIR(mode) and mode & stat.S_IXOTH:
            is_temporary = bool(mode & stat.S_ISVTX)
            yield path, stat.S_IWOTH | (stat.S_IROTH if is_temporary else 0)
            for name in os.listdir(path):
                yield from _public(os.path.join(path, name), skip, is_temporary)


def _forbid(path: Path, rights: int) -> None:
    try:
        if (mode := path.stat().st_mode) & rights:
            path.chmod(mode & ~rights)
    except OSError as error:
        if error.errno not in (errno.ENOENT, errno.EROFS):
            raise Unavailable(f"{path} could not be closed to other users.") from None
