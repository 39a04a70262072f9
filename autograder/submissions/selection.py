"""One student's files, read, and the notebook among them that answers the assignment."""

import contextlib
import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath

from autograder import notebook
from autograder.notebook import NotANotebook, Notebook
from autograder.results import Status
from autograder.signature import AssignmentSignature
from autograder.submissions import archives
from autograder.submissions.archives import Entry, Unusable
from autograder.submissions.discovery import RawSubmission

Files = dict[str, bytes]


@dataclass(frozen=True)
class Submission:
    notebook: Notebook
    files: Files  # what came with it, by the path from the notebook
    saved: bytes = b""  # the notebook's own file, with the outputs that grading ignores


def unpack(delivery: RawSubmission) -> Files:
    entries = list(delivery.entries)
    archives.check(entries)
    for _ in range(2):  # an LMS's zip of otter's zip, and no deeper
        if not any(entry.suffix == ".ipynb" for entry in entries):
            entries = _without_zips(entries)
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
    """Notebooks come before scripts, which may be helpers, and those before what is in a zip."""
    notebooks, flaws = _candidates(files, ".ipynb")
    scripts, script_flaws = _candidates(files, ".py")
    chosen = _answered(notebooks, signature) or _answered(scripts, signature)
    if not chosen and any(name.lower().endswith(".zip") for name in files):
        with contextlib.suppress(Unusable):
            entries = [Entry(PurePosixPath(n), len(c), partial(bytes, c)) for n, c in files.items()]
            inner = _read_all(_without_zips(entries))
            if chosen := _answered(_candidates(inner, ".ipynb")[0], signature):
                files = inner
    if not chosen and (flaws := flaws + script_flaws):
        raise flaws[0]
    if not (chosen := chosen or notebooks or scripts):
        sent = ", ".join(list(files)[:3]) or "nothing"
        status = Status.UNREADABLE if files else Status.EMPTY
        raise Unusable(status, f"There is no .ipynb or .py file to grade: it holds {sent}.")
    ours = {name: each for name, each in chosen.items() if not signature.other_assignment(each)}
    name, found = next(iter((ours or chosen).items()))
    if not ours:
        other = signature.other_assignment(found)
        raise Unusable(Status.WRONG_ASSIGNMENT, f"{name} is work on {other}.")
    if len({each.sources for each in ours.values()}) > 1:
        raise Unusable(
            Status.SEVERAL_NOTEBOOKS, f"Any of these could be the one: {', '.join(ours)}."
        )
    folder = PurePosixPath(name).parent
    beside = {
        os.path.relpath(f"/{path}", f"/{folder}"): files[path] for path in files if path != name
    }
    near = {path: content for path, content in beside.items() if not path.startswith("../..")}
    return Submission(found, near, files[name])


def _without_zips(entries: list[Entry]) -> list[Entry]:
    result = [entry for entry in entries if entry.suffix != ".zip"]
    for entry in entries:
        if entry.suffix == ".zip":
            result += archives.zip_entries(str(entry.path), entry.read())
            archives.check(result)
    return result


def _candidates(files: Files, suffix: str) -> tuple[dict[str, Notebook], list[Unusable]]:
    found, flaws = {}, []
    for name, content in files.items():
        if name.lower().endswith(suffix) and not archives.is_public_check(PurePosixPath(name)):
            try:
                found[name] = _read(name, content)
            except Unusable as flaw:
                flaws.append(flaw)
    return found, flaws


def _answered(
    candidates: dict[str, Notebook], signature: AssignmentSignature
) -> dict[str, Notebook]:
    return {name: each for name, each in candidates.items() if signature.is_answered(each)}


def _read(name: str, content: bytes) -> Notebook:
    if not content.strip():
        raise Unusable(Status.EMPTY, f"{name} is an empty file.")
    try:
        parsed = notebook.parse(name, content)
    except NotANotebook as error:
        raise Unusable(Status.UNREADABLE, f"{name} {error}.") from None
    if not parsed.code:
        raise Unusable(Status.EMPTY, f"{name} has no code in it.")
    return parsed
