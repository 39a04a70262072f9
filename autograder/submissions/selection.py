"""One student's files, read, and the notebook among them that answers the assignment."""

import contextlib
import hashlib
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import PurePosixPath

from autograder import notebook
from autograder.layout import Layout
from autograder.notebook import NotANotebook, Notebook
from autograder.results import Status
from autograder.signature import AssignmentSignature
from autograder.submissions import archives, notebook_set
from autograder.submissions.archives import Entry, Unusable
from autograder.submissions.discovery import RawSubmission
from autograder.submissions.kinds import ARCHIVES, Kind, kind_of

Files = dict[str, bytes]

_BLANK = re.compile(r"(?m)\.\.\.$")
_CHECK = re.compile(r"grader\.check\(.*")
_MAX_TARS = 4  # that are opened for one student, since each may unpack to the limit
_MAX_MENTIONED = 10


@dataclass(frozen=True)
class Submission:
    notebook: Notebook
    files: Files  # what came with it, by the path from the notebook
    saved: bytes = b""  # the notebook's own file, with the outputs that grading ignores
    passed_over: tuple[str, ...] = ()  # the other notebooks that came with it


def unpack(delivery: RawSubmission) -> Files:
    entries = list(delivery.entries)
    archives.check(entries)
    entries = [Entry.of(entry.path, entry.read()) for entry in entries]
    for _ in range(2):  # an LMS's zip of otter's zip, and no deeper
        present = {entry.kind for entry in entries}
        if Kind.NOTEBOOK not in present:
            # Beside a script, a tar is likely to be its data.
            entries = _opened(entries, (Kind.ZIP,) if Kind.SCRIPT in present else ARCHIVES)
    return _read_all(entries)


def as_sent(delivery: RawSubmission) -> Files:
    """Return what can be kept of files that `unpack` refuses, such as a zip that is cut short."""
    files: Files = {}
    with contextlib.suppress(Unusable):
        archives.check(list(delivery.entries))
        for entry in delivery.entries:
            with contextlib.suppress(Unusable):
                path = str(entry.path)
                files[f"{len(files)}/{path}" if path in files else path] = entry.read()
    return files


def _read_all(entries: list[Entry]) -> Files:
    files: Files = {}
    for entry in entries:
        content = entry.read()
        if files.setdefault(str(entry.path), content) != content:
            raise Unusable(Status.SEVERAL_NOTEBOOKS, f"There are two versions of {entry.path}.")
    return files


def digest(files: Mapping[str, bytes]) -> str:
    parts = [(name, hashlib.sha256(files[name]).hexdigest()) for name in sorted(files)]
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def choose(files: Files, signature: AssignmentSignature) -> Submission:
    """Notebooks come before scripts, which may be helpers, and those before an archive's."""
    if signature.layout:
        return _choose_set(files, signature.layout)
    needs_code = not signature.has_manual_questions
    notebooks, flaws = _candidates(files, Kind.NOTEBOOK, needs_code=needs_code)
    scripts, script_flaws = _candidates(files, Kind.SCRIPT)
    chosen = _answered(notebooks, signature) or _answered(scripts, signature)
    inner = _inside_archives(files)
    packed, packed_flaws = _candidates(inner, Kind.NOTEBOOK)
    best_packed = _answered(packed, signature)
    if best_packed and all(_is_aside(each, best_packed, signature) for each in chosen.values()):
        loose = {name: files[name] for name in files if kind_of(name, files[name]) not in ARCHIVES}
        chosen, files = best_packed, loose | inner
    if not chosen and (flaw := next(iter((flaws | script_flaws).values()), None)):
        raise flaw
    if not (chosen := chosen or notebooks or scripts):
        raise _nothing_to_grade(files)
    name, found = _only_one(chosen, signature)
    passed_over = [
        other
        for other, each in (*notebooks.items(), *packed.items())
        if each.sources not in (found.sources, signature.handout)
    ]
    damaged = flaws | packed_flaws
    passed_over += [other for other in damaged if damaged[other].status is not Status.EMPTY]
    mentioned = tuple(dict.fromkeys(n if n != name else f"another {n}" for n in passed_over))
    return Submission(found, _beside(name, files), files[name], mentioned[:_MAX_MENTIONED])


def _choose_set(files: Files, layout: Layout) -> Submission:
    """Find each of an nbgrader assignment's notebooks. One that is missing earns nothing."""
    found, flaws = _candidates(files, Kind.NOTEBOOK, needs_code=False)
    if len(found) < len(layout.notebooks):
        files = _inside_archives(files) | files
        found, flaws = _candidates(files, Kind.NOTEBOOK, needs_code=False)
    if not found and not flaws:
        found, flaws = _candidates(files, Kind.SCRIPT)
    paths = notebook_set.pick(found, layout)
    damaged = [name for name in flaws if flaws[name].status is not Status.EMPTY]
    if damaged and len(paths) < len(layout.notebooks):
        raise flaws[damaged[0]]
    if not paths:
        raise next(iter(flaws.values()), _nothing_to_grade(files))
    whole, places = layout.restore({name: found[path] for name, path in paths.items()})
    saved = notebook_set.joined({name: files[path] for name, path in paths.items()}, places)
    graded = [found[path].sources for path in paths.values()]
    others = [name for name in found if PurePosixPath(name).stem not in layout.ungraded]
    passed_over = [*(name for name in others if found[name].sources not in graded), *damaged]
    first = next(iter(paths.values()))
    beside = _beside(first, files) | {PurePosixPath(first).name: files[first]}
    return Submission(whole, beside, saved, tuple(passed_over[:_MAX_MENTIONED]))


def _nothing_to_grade(files: Files) -> Unusable:
    sent = ", ".join(list(files)[:3]) or "nothing"
    status = Status.UNREADABLE if files else Status.EMPTY
    return Unusable(status, f"There is no .ipynb or .py file to grade: it holds {sent}.")


def _only_one(chosen: dict[str, Notebook], signature: AssignmentSignature) -> tuple[str, Notebook]:
    ours = {name: each for name, each in chosen.items() if not signature.other_assignment(each)}
    if not ours:
        name, found = next(iter(chosen.items()))
        other = signature.other_assignment(found)
        raise Unusable(Status.WRONG_ASSIGNMENT, f"{name} is work on {other}.")
    if len(ours) > 1:
        fullest = dict([max(ours.items(), key=lambda item: len(_worked_on(item[1], signature)))])
        ours = {
            name: each for name, each in ours.items() if not _is_aside(each, fullest, signature)
        }
    if len({each.sources for each in ours.values()}) > 1:
        raise Unusable(
            Status.SEVERAL_NOTEBOOKS, f"Any of these could be the one: {', '.join(ours)}."
        )
    return next(iter(ours.items()))


def _is_aside(one: Notebook, others: dict[str, Notebook], signature: AssignmentSignature) -> bool:
    """Whether another notebook has all the answers that this has, and over twice as many.

    Lecture notes use a name or two of the assignment's by chance.
    """
    own = _worked_on(one, signature)
    theirs = (_worked_on(each, signature) for each in others.values())
    return any(own < names and 2 * max(len(own), 1) < len(names) for names in theirs)


def _worked_on(candidate: Notebook, signature: AssignmentSignature) -> frozenset[str]:
    """Return the assignment's names in the cells that are not the handout's, nor still blank."""
    written = [source for source in candidate.sources if source not in signature.handout]
    code = "\n".join(source for source in written if not _BLANK.search(source))
    return signature.answers.intersection(re.findall(r"\w+", _CHECK.sub("", code)))


def _beside(name: str, files: Files) -> Files:
    folder = PurePosixPath(name).parent
    beside = {
        os.path.relpath(f"/{path}", f"/{folder}"): files[path] for path in files if path != name
    }
    return {path: content for path, content in beside.items() if not path.startswith("../..")}


def _opened(entries: list[Entry], kinds: tuple[Kind, ...]) -> list[Entry]:
    """Replace each archive of these kinds by what is in it."""
    result = [entry for entry in entries if entry.kind not in kinds]
    chosen = [entry for entry in entries if entry.kind in kinds]
    if sum(entry.kind is Kind.TAR for entry in chosen) > _MAX_TARS:
        raise Unusable(Status.REFUSED, f"It has more than {_MAX_TARS} tar files.")
    for entry in chosen:
        result += archives.entries_of(entry)
        archives.check(result)
    return result


def _inside_archives(files: Files) -> Files:
    """Return the files of the archives that hold a notebook. The rest are data."""
    entries = (Entry.of(name, content) for name, content in files.items())
    inner: list[Entry] = []
    for archive in islice((entry for entry in entries if entry.kind in ARCHIVES), _MAX_TARS):
        with contextlib.suppress(Unusable):
            archives.check([*inner, *(members := archives.entries_of(archive))])
            inner += members if any(each.kind is Kind.NOTEBOOK for each in members) else []
    with contextlib.suppress(Unusable):
        return _read_all(inner)
    return {}


def _candidates(
    files: Files, kind: Kind, *, needs_code: bool = True
) -> tuple[dict[str, Notebook], dict[str, Unusable]]:
    found, flaws = {}, {}
    for name, content in files.items():
        if kind_of(name, content) is kind and not archives.is_public_check(PurePosixPath(name)):
            try:
                found[name] = _read(name, content, kind, needs_code)
            except Unusable as flaw:
                flaws[name] = flaw
    return found, flaws


def _answered(
    candidates: dict[str, Notebook], signature: AssignmentSignature
) -> dict[str, Notebook]:
    return {name: each for name, each in candidates.items() if signature.is_answered(each)}


def _read(name: str, content: bytes, kind: Kind, needs_code: bool) -> Notebook:
    if not content.strip():
        raise Unusable(Status.EMPTY, f"{name} is an empty file.")
    try:
        parsed = notebook.parse(".py" if kind is Kind.SCRIPT else ".ipynb", content)
    except NotANotebook as error:
        raise Unusable(Status.UNREADABLE, f"{name} {error}.") from None
    if not parsed.code and (needs_code or not any(cell.source.strip() for cell in parsed.cells)):
        raise Unusable(Status.EMPTY, f"{name} has no code in it.")
    return parsed
