"""From the paths on the command line to who sent which files."""

import contextlib
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from autograder.errors import UserError
from autograder.files import is_clutter
from autograder.results import printable
from autograder.signature import AssignmentSignature
from autograder.submissions import archives, kinds, nbgrader_folders
from autograder.submissions.archives import Entry, Unusable
from autograder.submissions.kinds import ARCHIVES, Kind
from autograder.submissions.source import FileAttribution, Reader, SubmissionSource

# In a class's folder these are the instructor's. Any other stray file is somebody's submission.
_PAPERWORK = ".csv", ".tsv", ".xls", ".xlsx", ".yml", ".yaml", ".md", ".sqlite"
_USE = re.compile(rb"\b(?:import|from|run|unzip) +(?=(\w+))")


@dataclass(frozen=True)
class RawSubmission:
    """One attempt by one student, not yet read."""

    student: str
    entries: tuple[Entry, ...]
    source: SubmissionSource


def discover(
    paths: list[Path],
    signature: AssignmentSignature,
    ignore: Path | None = None,
    readers: Sequence[Reader] = (),
) -> list[RawSubmission]:
    """Each path is one student's file, zip or folder, or a folder or zip of those.

    It may also be a download that one of the `readers` knows, or a part of one.
    """
    paths = list(dict.fromkeys(Path(os.path.abspath(path)) for path in paths))
    listings = {path: _listing(path, ignore) for path in paths}
    claims: list[FileAttribution] = []
    # What an LMS named as one student's is that student's, whatever the names inside it say.
    named = _parts(listings, readers) if len(listings) > 1 else []
    students = {claim.path.parts[0] for claim in named if claim.path}
    for path, entries in list(listings.items()):
        if path.name not in students and (download := _download(_layers(entries), readers)):
            claims += download
            del listings[path]
        elif signature.layout and (
            found := nbgrader_folders.sorted_out(path, entries, signature.layout.folders)
        ):
            claims += found[0]
            claims += [
                FileAttribution(who, SubmissionSource(), e) for who, e in _by_student(found[1])
            ]
            del listings[path]
    is_glob = _is_whole_folder(paths, ignore)
    claims += _parts(listings, readers) or [
        FileAttribution(student, SubmissionSource(), entry)
        for path, entries in listings.items()
        for student, entry in (
            _as_one_students(path, entries)
            if is_glob
            else _in(path, entries, signature, ignore, has_peers=len(paths) > 1)
        )
    ]
    if not claims:
        raise UserError(f"There are no submissions in {', '.join(map(str, paths))}.")
    attempts: dict[tuple[str, str], list[FileAttribution]] = defaultdict(list)
    for claim in claims:
        student = printable(unicodedata.normalize("NFC", claim.student), 200)
        attempts[student, str(claim.source.time)].append(claim)
    return [
        RawSubmission(student, tuple(c.entry for c in own if c.entry), own[0].source)
        for (student, _), own in sorted(attempts.items())
    ]


def _is_whole_folder(paths: list[Path], ignore: Path | None) -> bool:
    """`class/*` should mean what `class` does: each of these paths is one student's."""
    if len(paths) < 2:
        return False
    beside = {path for path in paths[0].parent.iterdir() if not is_clutter(path.name)}
    return beside - {ignore} == {path for path in paths if not is_clutter(path.name)} - {ignore}


def _as_one_students(path: Path, entries: list[Entry]) -> Iterable[tuple[str, Entry | None]]:
    if path.is_dir() and not entries:
        return [(path.name, None)]
    return _by_student(_from_outside(path, entries))


def _listing(path: Path, ignore: Path | None) -> list[Entry]:
    """What is in a folder or an archive."""
    if not path.exists():
        raise UserError(f"{path} does not exist.")
    if path.is_dir():
        entries = list(archives.folder_entries(path))
        if ignore and ignore != path and ignore.is_relative_to(path):
            return [e for e in entries if not (path / e.path).is_relative_to(ignore)]
        return entries
    [file] = _from_outside(path, [])
    with contextlib.suppress(Unusable):  # it will get its status as one student's
        if file.kind is Kind.ZIP:  # read from the disk, as a class's may be large
            return archives.zip_entries(path.name, path)
        if file.kind is Kind.TAR:
            return archives.entries_of(file)
    return []


def _from_outside(path: Path, entries: list[Entry]) -> list[Entry]:
    name = PurePosixPath(path.name)
    if path.is_dir():
        return [entry.named(name / entry.path) for entry in entries]
    return [archives.file_entry(path.resolve(), name)]


def _parts(listings: dict[Path, list[Entry]], readers: Sequence[Reader]) -> list[FileAttribution]:
    """The paths as the files of one download, which is what `download/*` gives."""
    return _download(
        [[e for path in listings for e in _from_outside(path, listings[path])]], readers
    )


def _download(levels: Iterable[list[Entry]], readers: Sequence[Reader]) -> list[FileAttribution]:
    """Who sent what, if an LMS named most of the work. A file added by hand is a student's too."""
    for level in levels:
        for reader in readers:
            claims = list(reader(level))
            taken = {claim.path for claim in claims}
            rest = [entry for entry in level if entry.path not in taken]
            if len(_work(level)) >= max(2 * len(_work(rest)), 1):
                return claims + [
                    FileAttribution(who, SubmissionSource(), entry)
                    for who, entry in _by_student(rest)
                ]
    return []


def _in(
    path: Path,
    entries: list[Entry],
    signature: AssignmentSignature,
    ignore: Path | None,
    *,
    has_peers: bool,
) -> Iterable[tuple[str, Entry | None]]:
    if path.is_dir():
        if _is_one_students(entries, signature, alone=has_peers):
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
    *_, entries = _levels(entries)
    if _work(entries) and not _is_one_students(entries, signature, alone=True):
        return _by_student(entries)
    return _by_student(_from_outside(path, entries), paperwork=True)


def _work(entries: list[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.kind is not Kind.OTHER]


def _is_one_students(entries: list[Entry], signature: AssignmentSignature, *, alone: bool) -> bool:
    """Whether these are one notebook and what came with it, rather than a class.

    `alone` is the answer for a single file of any name, where nothing else can tell.
    """
    work = [entry for entry in _work(entries) if not archives.is_public_check(entry.path)]
    notebooks = [entry for entry in work if entry.kind is Kind.NOTEBOOK] or work
    if not work or any(entry.kind in ARCHIVES for entry in notebooks):
        return False
    if signature.layout and signature.layout.notebooks[1:]:
        names = {each.name for each in signature.layout.notebooks}
        stems = [str(entry.path.with_suffix("")) for entry in notebooks]
        if len(stems) > 1 and 2 * len(names.intersection(stems)) >= len(stems):
            return True
    notebooks, notes = _without_notes(notebooks, signature)
    stems = [kinds.stem(entry.path) for entry in notebooks]
    is_at_top = all(len(entry.path.parts) == 1 for entry in notebooks)
    copy = rf"{re.escape(signature.name)}( ?\(\d+\)|-Copy\d+)?|Untitled\d*"
    is_named = is_at_top and signature.name in stems and all(re.fullmatch(copy, s) for s in stems)
    if len(notebooks) > 1 and not is_named:
        return False
    others = [entry for entry in work if kinds.stem(entry.path) not in stems and entry not in notes]
    try:
        used = {os.fsdecode(name) for name in _USE.findall(notebooks[0].read())}
        unused = [entry for entry in others if entry.path.parts[0].partition(".")[0] not in used]
        # Or `import bob` would pass off a class of scripts as one notebook's helpers.
        if any(_may_be_work(entry, signature) for entry in unused):
            return False
    except Unusable:
        return alone
    return alone or is_named or (is_at_top and bool(others) and not unused)


def _without_notes(
    notebooks: list[Entry], signature: AssignmentSignature
) -> tuple[list[Entry], list[Entry]]:
    """Split off the other notebooks, if only the one named after the assignment is about it."""
    named = [entry for entry in notebooks if str(entry.path) == f"{signature.name}.ipynb"]
    others = [entry for entry in notebooks if entry not in named]
    with contextlib.suppress(Unusable):
        if named and not any(_may_be_work(entry, signature) for entry in others):
            return named, others
    return notebooks, []


def _may_be_work(entry: Entry, signature: AssignmentSignature) -> bool:
    if entry.kind in ARCHIVES:
        return entry.suffix == ".zip" or any(
            each.kind is Kind.NOTEBOOK for each in archives.entries_of(entry)
        )
    text = os.fsdecode(entry.read()).replace("\\n", " ")  # as JSON ends a line
    return signature.is_mentioned(text)


def _levels(entries: list[Entry]) -> Iterator[list[Entry]]:
    """As they are, and then without each folder that zipping a folder puts around everything."""
    yield entries
    while len({entry.path.parts[0] for entry in entries}) == 1 and len(entries[0].path.parts) > 1:
        entries = [entry.below_top() for entry in entries if len(entry.path.parts) > 1]
        yield entries


def _layers(entries: list[Entry]) -> Iterator[list[Entry]]:
    """The levels, and then those of an archive that is all the work there is."""
    yield from _levels(entries)
    match _work(entries):
        case [only] if only.kind in ARCHIVES:
            with contextlib.suppress(Unusable):
                yield from _levels(archives.entries_of(only))


def _by_student(entries: list[Entry], *, paperwork: bool = False) -> Iterator[tuple[str, Entry]]:
    authors = {entry.path.parts[0] for entry in entries if not _is_paperwork(entry)}
    for entry in entries:
        top = entry.path.parts[0]
        if paperwork or top in authors:
            is_loose = len(entry.path.parts) == 1
            yield (kinds.stem(entry.path), entry) if is_loose else (top, entry.below_top())


def _is_paperwork(entry: Entry) -> bool:
    is_index = str(entry.path) == "index.html"  # Brightspace's list of comments
    is_ours = entry.suffix in _PAPERWORK or entry.path.stem.lower() == "readme" or is_index
    return is_ours and len(entry.path.parts) == 1 and entry.kind is not Kind.NOTEBOOK
