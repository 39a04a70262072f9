"""Folders and zips behind one interface, with the limits that make a hostile one harmless."""

import contextlib
import io
import os
import stat
import unicodedata
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath, PureWindowsPath

from autograder.files import is_clutter
from autograder.results import Status

MAX_BYTES = 256 << 20  # for one student, unpacked
MAX_FILES = 5000
MAX_PATH_PARTS = 30
MAX_NAME_BYTES = 255

_UTF8_NAMES = 0x800
_ENVIRONMENTS = {"venv", "site-packages", "node_modules"}


class Unusable(Exception):
    """This submission gets no score. The message is a sentence that says why."""

    def __init__(self, status: Status, reason: str) -> None:
        super().__init__(reason)
        self.status = status


@dataclass(frozen=True)
class Entry:
    """A file that has not been read yet."""

    path: PurePosixPath
    size: int
    load: Callable[[], bytes]
    hazard: str = ""  # finishes a sentence that begins with the path

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    def named(self, path: str | PurePosixPath) -> "Entry":
        """What stood after an LMS's prefix can be anything, so the new path is checked too."""
        new = _normal(str(path))
        if not new.parts or new.is_absolute() or ".." in new.parts:
            return replace(self, hazard=self.hazard or "points outside its folder")
        return replace(self, path=new)

    def below_top(self) -> "Entry":
        return replace(self, path=PurePosixPath(*self.path.parts[1:]))

    def read(self) -> bytes:
        check([self])
        try:
            return self.load()
        except Exception as error:  # zipfile and its decompressors have many kinds
            reason = getattr(error, "strerror", None) or error
            raise Unusable(Status.UNREADABLE, f"{self.path} cannot be read: {reason}.") from error


def check(entries: list[Entry]) -> None:
    """Refuse one student's files by what they declare, before reading any."""
    for entry in entries:
        if entry.hazard:
            raise Unusable(Status.REFUSED, f"{entry.path} {entry.hazard}.")
    if len(entries) > MAX_FILES:
        raise Unusable(Status.REFUSED, f"It has more than {MAX_FILES} files.")
    if sum(entry.size for entry in entries) > MAX_BYTES:
        raise Unusable(Status.REFUSED, f"It unpacks to more than {MAX_BYTES >> 20} MB.")


def is_public_check(path: PurePosixPath) -> bool:
    """The handout's tests/q1.py comes back with it, and is nobody's answer."""
    return path.parent.name == "tests" and path.suffix == ".py"


def file_entry(path: Path, name: PurePosixPath) -> Entry:
    status = path.lstat()
    hazard = "" if stat.S_ISREG(status.st_mode) else "is a link or a device, not a file"
    return Entry(_normal(str(name)), status.st_size, path.read_bytes, hazard)


def folder_entries(folder: Path, below: PurePosixPath | None = None) -> Iterator[Entry]:
    below = below or PurePosixPath()
    try:
        children = sorted(path for path in folder.iterdir() if _is_wanted([path.name]))
    except OSError as error:
        yield Entry(below / "…", 0, bytes, f"cannot be listed: {error.strerror}")
        return
    for path in children:
        if path.is_symlink() or not path.is_dir():
            yield file_entry(path, below / path.name)
        elif len(below.parts) < MAX_PATH_PARTS and not os.path.exists(path / "pyvenv.cfg"):
            yield from folder_entries(path, below / path.name)


def zip_entries(name: str, source: Path | bytes) -> list[Entry]:
    try:
        archive = zipfile.ZipFile(source if isinstance(source, Path) else io.BytesIO(source))
    except Exception as error:
        raise Unusable(Status.UNREADABLE, f"{name} is cut short, or is not a zip file.") from error
    entries = [_zip_entry(archive, member) for member in archive.infolist()]
    return [entry for entry in entries if entry]


def _zip_entry(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Entry | None:
    name = member.filename
    if not member.flag_bits & _UTF8_NAMES:  # macOS and Canvas write UTF-8 without saying so
        with contextlib.suppress(UnicodeError):
            name = name.encode("cp437").decode()
    path = _normal(name := name.replace("\\", "/"))
    hazard = ""
    if ".." in path.parts or PureWindowsPath(name).anchor:
        hazard = "points outside its folder"
    elif not path.parts or name.endswith("/") or not _is_wanted(path.parts):
        return None
    elif stat.S_ISLNK(member.external_attr >> 16):
        hazard = "is a link, not a file"
    elif (
        len(path.parts) > MAX_PATH_PARTS
        or any(len(part.encode()) > MAX_NAME_BYTES for part in path.parts)
        or len(name.encode()) > 4 * MAX_NAME_BYTES
    ):
        hazard = "has too long a path"
    elif member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        hazard = "is not compressed in the usual way"  # zipfile cannot bound what others expand to
    return Entry(path, member.file_size, partial(_unzip, archive, member), hazard)


def _unzip(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    with archive.open(member) as file:
        return file.read(member.file_size)  # the declared size, which `check` has seen


def _is_wanted(parts: Iterable[str]) -> bool:
    return not any(is_clutter(part) or part in _ENVIRONMENTS for part in parts)


def _normal(name: str) -> PurePosixPath:
    return PurePosixPath(unicodedata.normalize("NFC", name))
