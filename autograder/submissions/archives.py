"""Folders, zips and tars behind one interface, with the limits that make a hostile one harmless."""

import contextlib
import gzip
import io
import stat
import tarfile
import unicodedata
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from pathlib import Path, PurePosixPath, PureWindowsPath

from autograder.files import is_clutter
from autograder.results import Status
from autograder.submissions import kinds
from autograder.submissions.kinds import HEAD_BYTES, Kind

MAX_BYTES = 256 << 20  # for one student, unpacked
MAX_FILES = 5000
MAX_PATH_PARTS = 30
MAX_NAME_BYTES = 255

_UTF8_NAMES = 0x800
_ENVIRONMENTS = {"venv", "site-packages", "node_modules"}
_ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}
_ENVIRONMENT_PARTS = {"bin", "etc", "include", "lib", "lib64", "man", "scripts", "share"}
_MAX_TAR_MEMBERS = 20 * MAX_FILES  # an environment's included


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
    peek: Callable[[int], bytes] = lambda _: b""  # reads its first bytes

    @classmethod
    def of(cls, path: str | PurePosixPath, content: bytes) -> "Entry":
        return cls(PurePosixPath(path), len(content), lambda: content, peek=lambda n: content[:n])

    @cached_property
    def kind(self) -> Kind:
        head = b""
        with contextlib.suppress(Exception):  # `read` will say what is wrong
            head = b"" if self.hazard else self.peek(HEAD_BYTES)
        return kinds.kind_of(self.path.name, head)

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
    return Entry(_normal(str(name)), status.st_size, path.read_bytes, hazard, partial(_peek, path))


def _peek(path: Path, size: int) -> bytes:
    with path.open("rb") as file:
        return file.read(size)


def folder_entries(folder: Path, below: PurePosixPath | None = None) -> Iterator[Entry]:
    below = below or PurePosixPath()
    try:
        children = sorted(path for path in folder.iterdir() if _is_wanted([path.name]))
    except OSError as error:
        yield Entry(below / "…", 0, bytes, f"cannot be listed: {error.strerror}")
        return
    names = [path.name for path in children]
    left_out = _environment_in(names, is_top=not below.parts)
    for path in (child for child in children if child.name not in left_out):
        if path.is_symlink() or not path.is_dir():
            yield file_entry(path, below / path.name)
        elif len(below.parts) < MAX_PATH_PARTS:
            yield from folder_entries(path, below / path.name)


def entries_of(archive: Entry) -> list[Entry]:
    """List what is in a zip or a tar."""
    lister = zip_entries if archive.kind is Kind.ZIP else _tar_entries
    return lister(str(archive.path), archive.read())


def zip_entries(name: str, source: Path | bytes) -> list[Entry]:
    try:
        archive = zipfile.ZipFile(source if isinstance(source, Path) else io.BytesIO(source))
    except Exception as error:
        raise Unusable(Status.UNREADABLE, f"{name} is cut short, or is not a zip file.") from error
    entries = [_zip_entry(archive, member) for member in archive.infolist()]
    return _without_environments([entry for entry in entries if entry])


def _zip_entry(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Entry | None:
    name = member.filename
    if not member.flag_bits & _UTF8_NAMES:  # macOS and Canvas write UTF-8 without saying so
        with contextlib.suppress(UnicodeError):
            name = name.encode("cp437").decode()
    hazard = ""
    if stat.S_ISLNK(member.external_attr >> 16):
        hazard = "is a link, not a file"
    elif member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        hazard = "is not compressed in the usual way"  # zipfile cannot bound what others expand to
    return _member(name, member.file_size, partial(_unzip, archive, member), hazard)


def _unzip(archive: zipfile.ZipFile, member: zipfile.ZipInfo, size: int) -> bytes:
    with archive.open(member) as file:
        return file.read(size)


def _tar_entries(name: str, content: bytes) -> list[Entry]:
    """A tar has no index, so all of it counts against the limit, wanted or not."""
    try:
        if content.startswith(kinds.GZIP):
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES + 1)
        if kinds.kind_of("", content) is Kind.NOTEBOOK:
            return [Entry.of(PurePosixPath(name).stem, content)]
        if len(content) > MAX_BYTES:
            raise Unusable(Status.REFUSED, f"{name} unpacks to more than {MAX_BYTES >> 20} MB.")
        with tarfile.open(fileobj=io.BytesIO(content), mode="r:", errors="replace") as archive:
            members = list(islice(archive, _MAX_TAR_MEMBERS + 1))
    except (tarfile.TarError, zlib.error, OSError, EOFError, ValueError, RecursionError) as error:
        raise Unusable(Status.UNREADABLE, f"{name} is cut short, or is not a tar file.") from error
    if len(members) > _MAX_TAR_MEMBERS:
        raise Unusable(Status.REFUSED, f"It has more than {MAX_FILES} files.")
    entries = [_tar_entry(content, member) for member in members if not member.isdir()]
    return _without_environments([entry for entry in entries if entry])


def _tar_entry(content: bytes, member: tarfile.TarInfo) -> Entry | None:
    def read(size: int) -> bytes:
        return content[member.offset_data : member.offset_data + min(size, member.size)]

    is_plain = member.isfile() and not member.issparse() and member.size >= 0
    return _member(member.name, member.size, read, "" if is_plain else "is not a plain file")


def _member(name: str, size: int, read: Callable[[int], bytes], hazard: str) -> Entry | None:
    """No more than the declared size is ever read, since that is what `check` sees."""
    path = _normal(name := name.replace("\\", "/"))
    if ".." in path.parts or PureWindowsPath(name).anchor:
        hazard = "points outside its folder"
    elif not path.parts or name.endswith("/") or not _is_wanted(path.parts):
        return None
    elif (
        len(path.parts) > MAX_PATH_PARTS
        or any(len(part.encode()) > MAX_NAME_BYTES for part in path.parts)
        or len(name.encode()) > 4 * MAX_NAME_BYTES
    ):
        hazard = "has too long a path"
    return Entry(path, size, partial(read, size), hazard, read)


def _environment_in(names: Collection[str], *, is_top: bool) -> Collection[str]:
    """Of the names in one folder, return those that belong to a virtualenv or a conda one."""
    if _ENVIRONMENT_MARKS.isdisjoint(names):
        return ()
    if is_top or any(name.endswith(".ipynb") for name in names):  # after `python -m venv .`
        return {name for name in names if name.lower() in _ENVIRONMENT_PARTS | _ENVIRONMENT_MARKS}
    return names


def _without_environments(entries: list[Entry]) -> list[Entry]:
    def steps(entry: Entry) -> Iterator[tuple[tuple[str, ...], str]]:
        parts = entry.path.parts[:MAX_PATH_PARTS]
        return ((parts[:depth], name) for depth, name in enumerate(parts))

    folders = defaultdict(set)
    for entry in entries:
        for folder, name in steps(entry):
            folders[folder].add(name)
    left_out = {
        (folder, name)
        for folder, names in folders.items()
        for name in _environment_in(names, is_top=not folder)
    }
    return [entry for entry in entries if left_out.isdisjoint(steps(entry))]


def _is_wanted(parts: Iterable[str]) -> bool:
    return not any(is_clutter(part) or part in _ENVIRONMENTS for part in parts)


def _normal(name: str) -> PurePosixPath:
    return PurePosixPath(unicodedata.normalize("NFC", name))
