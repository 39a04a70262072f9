"""From the paths on the command line to who sent which files."""

import contextlib
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from autograder.errors import UserError
from autograder.files import is_clutter
from autograder.notebook import SUFFIXES
from autograder.results import printable
from autograder.submissions import sources
from autograder.submissions.sources import Entry, Unusable

# In a class's folder these are the instructor's. Any other stray file is somebody's submission.
_PAPERWORK = ".csv", ".tsv", ".xls", ".xlsx", ".yml", ".yaml", ".md", ".sqlite"
_USE = re.compile(rb"\b(?:import|from|run|unzip) +(?=(\w+))")


@dataclass(frozen=True)
class Delivery:
    """One student's files, not yet read."""

    student: str
    entries: tuple[Entry, ...]


def discover(paths: list[Path], assignment: str, ignore: Path | None = None) -> list[Delivery]:
    """Each path is one student's file, zip or folder, or a folder or zip of those."""
    found: dict[str, list[Entry]] = defaultdict(list)
    for path in dict.fromkeys(path.resolve() for path in paths):
        if not path.exists():
            raise UserError(f"{path} does not exist.")
        for student, entry in _in(path, assignment, ignore, has_peers=len(paths) > 1):
            found[printable(unicodedata.normalize("NFC", student), 200)] += [entry] if entry else []
    if not found:
        raise UserError(f"There are no submissions in {', '.join(map(str, paths))}.")
    return [Delivery(student, tuple(found[student])) for student in sorted(found)]


def _in(
    path: Path, assignment: str, ignore: Path | None, *, has_peers: bool
) -> Iterable[tuple[str, Entry | None]]:
    if path.is_dir():
        entries = list(sources.folder_entries(path))
        if ignore and ignore != path and ignore.is_relative_to(path):
            entries = [e for e in entries if not (path / e.path).is_relative_to(ignore)]
        if _is_one_students(entries, assignment, alone=has_peers):
            return ((path.name, entry) for entry in entries)
        if not entries and has_peers:
            return [(path.name, None)]
        folders = [
            f for f in path.iterdir() if f.is_dir() and f != ignore and not is_clutter(f.name)
        ]
        return [
            *_by_student(entries),
            *((f.name, None) for f in folders if not any(f.glob("[!.]*"))),
        ]
    if path.suffix.lower() == ".zip":
        try:
            entries = _unwrapped(sources.zip_entries(path.name, path))
        except Unusable:  # it will get its status when it is opened as one student's
            entries = []
        if _work(entries) and not _is_one_students(entries, assignment, alone=True):
            return _by_student(entries)
    return _by_student([sources.file_entry(path, PurePosixPath(path.name))], paperwork=True)


def _work(entries: list[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.suffix in (*SUFFIXES, ".zip")]


def _is_one_students(entries: list[Entry], assignment: str, *, alone: bool) -> bool:
    """Whether these are one notebook and its helpers, rather than a class.

    `alone` is the answer for a single file of any name, where nothing else can tell.
    """
    work = _work(entries)
    notebooks = [entry for entry in work if entry.suffix == ".ipynb"] or work
    if not work or any(len(e.path.parts) > 1 or e.suffix == ".zip" for e in notebooks):
        return False
    stems = [entry.path.stem for entry in notebooks]
    if assignment in stems and all(stem.startswith((assignment, "Untitled")) for stem in stems):
        return True
    if len(notebooks) > 1:
        return False
    if all(entry.path.with_suffix("").parts == (stems[0],) for entry in work):
        return alone
    # Only if it uses every one: or `import bob` would take a classmate's bob.py for a helper.
    with contextlib.suppress(Unusable):
        text = notebooks[0].read()
        others = (entry.path.parts[0].partition(".")[0] for entry in work)
        used = {os.fsdecode(name) for name in _USE.findall(text)}
        return used.union(stems).issuperset(others)
    return False


def _unwrapped(entries: list[Entry]) -> list[Entry]:
    """Without the folder that zipping a folder puts around everything."""
    while len({entry.path.parts[0] for entry in entries}) == 1 and len(entries[0].path.parts) > 1:
        entries = [entry.below_top() for entry in entries if len(entry.path.parts) > 1]
    return entries


def _by_student(entries: list[Entry], *, paperwork: bool = False) -> Iterator[tuple[str, Entry]]:
    authors = {entry.path.parts[0] for entry in entries if not _is_paperwork(entry)}
    for entry in entries:
        top = entry.path.parts[0]
        if paperwork or top in authors:
            yield (
                (top, entry.below_top()) if len(entry.path.parts) > 1 else (entry.path.stem, entry)
            )


def _is_paperwork(entry: Entry) -> bool:
    return entry.suffix in _PAPERWORK or entry.path.stem.lower() == "readme"
