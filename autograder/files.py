"""Reading and writing files without leaving anything half done."""

import io
import os
import shutil
import subprocess
import threading
import zipfile
from collections.abc import Container, Iterator, Mapping
from pathlib import Path

_CLUTTER = {"__macosx", "__pycache__", "desktop.ini", "thumbs.db"}
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # short files fit too many of the others


def is_clutter(name: str) -> bool:
    """Whether an editor or operating system, rather than a person, left a file of this name."""
    return name.startswith(".") or name.lower() in _CLUTTER


def files_under(path: Path, skip: Container[str] = ()) -> Iterator[Path]:
    """Every file at or below `path`, in order, less clutter and the children named in `skip`."""
    if path.is_dir():
        for child in sorted(path.iterdir()):
            if not is_clutter(child.name) and child.name not in skip:
                yield from files_under(child)
    elif path.exists():
        yield path


def relative_name(path: Path, folder: Path) -> str:
    """The way from `folder` to `path`, with forward slashes on Windows too."""
    return Path(os.path.relpath(path, folder)).as_posix()


def decoded(content: bytes) -> str | None:
    """Text as an editor, a spreadsheet or PowerShell saves it, or None if it is not text."""
    from charset_normalizer import from_bytes  # slow to import

    found = from_bytes(content, cp_isolation=_ENCODINGS, threshold=1).best()
    return None if found is None else str(found)


def write_whole(path: Path, content: bytes) -> None:
    """Readers find the old file or the new one, even after a kill or on a full disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".draft-{os.getpid()}-{threading.get_ident()}")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def zipped(files: Mapping[str, bytes]) -> bytes:
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def remove_tree(path: Path) -> None:
    """Remove a folder that untrusted code has filled."""
    try:
        shutil.rmtree(path)
    except (OSError, RecursionError):  # folders made unreadable, or nested thousands deep
        for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
            subprocess.run([*command, path], capture_output=True, check=False)
