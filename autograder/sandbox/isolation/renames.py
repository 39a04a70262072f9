"""Lets a notebook move a file between folders under Landlock's first version, which forbids it.

The kernel answers as if the folders were on different disks. `mv` and `shutil.move` then copy, and
this makes `os.rename`, `os.replace` and `os.link` do the same.
"""

import errno
import functools
import os
import shutil
import tempfile
from collections.abc import Callable
from typing import Any


def install() -> None:
    for name, instead in ("rename", _move), ("replace", _move), ("link", _copy):
        setattr(os, name, _or_else(getattr(os, name), instead))


def _or_else(original: Callable[..., None], instead: Callable[[str, str], None]) -> Any:
    @functools.wraps(original)
    def wrapper(src: Any, dst: Any, **keywords: Any) -> None:
        try:
            original(src, dst, **keywords)
        except OSError as error:
            if error.errno != errno.EXDEV or keywords.keys() & {"src_dir_fd", "dst_dir_fd"}:
                raise
            instead(os.fsdecode(error.filename), os.fsdecode(error.filename2))

    return staticmethod(wrapper)  # like the built-in, it must not bind when kept in a class


def _move(source: str, destination: str) -> None:
    """Copy to the destination's folder and rename there, so that it fails as a rename would."""
    draft = tempfile.mktemp(dir=os.path.dirname(os.path.abspath(destination)))
    _copy(source, draft)
    try:
        os.replace(draft, destination)
    except OSError:
        _remove(draft)
        raise
    _remove(source)


def _copy(source: str, destination: str) -> None:
    if _is_folder(source):
        shutil.copytree(source, destination, symlinks=True)
    else:
        shutil.copy2(source, destination, follow_symlinks=False)


def _remove(path: str) -> None:
    if _is_folder(path):
        shutil.rmtree(path)
    else:
        os.unlink(path)


def _is_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)
