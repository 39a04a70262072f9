"""One student's files, read, and the notebook among them that answers the assignment."""

import hashlib
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from autograder import notebook
from autograder.notebook import NotANotebook, Notebook
from autograder.results import Status
from autograder.submissions import sources
from autograder.submissions.discover import Delivery
from autograder.submissions.sources import Entry, Unusable

Files = dict[str, bytes]


@dataclass(frozen=True)
class Submission:
    notebook: Notebook
    files: Files  # what came with it, by the path from the notebook


def unpack(delivery: Delivery) -> Files:
    entries = list(delivery.entries)
    sources.check(entries)
    for _ in range(2):  # an LMS's zip of otter's zip, and no deeper
        if not any(entry.suffix == ".ipynb" for entry in entries):
            entries = _without_zips(entries)
    files: Files = {}
    for entry in entries:
        content = entry.read()
        if files.setdefault(str(entry.path), content) != content:
            raise Unusable(Status.SEVERAL_NOTEBOOKS, f"There are two versions of {entry.path}.")
    return files


def digest(files: Mapping[str, bytes]) -> str:
    parts = [(name, hashlib.sha256(files[name]).hexdigest()) for name in sorted(files)]
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def choose(files: Files, assignment: str, answers: Mapping[str, frozenset[str]]) -> Submission:
    """`answers` has the names that each assignment of the course asks for."""
    notebooks, flaws = _candidates(files, answers[assignment])
    relevant = {
        name: each for name, each in notebooks.items() if _mentions(each, answers[assignment])
    }
    if flaws and not relevant:
        raise flaws[0]
    chosen = relevant or notebooks
    if len({tuple(cell.source for cell in each.code) for each in chosen.values()}) > 1:
        raise Unusable(
            Status.SEVERAL_NOTEBOOKS, f"Any of these could be the one: {', '.join(chosen)}."
        )
    name, found = next(iter(chosen.items()))
    if not relevant:
        _refuse_other_assignment(name, found, assignment, answers)
    folder = PurePosixPath(name).parent
    beside = {
        os.path.relpath(f"/{path}", f"/{folder}"): files[path] for path in files if path != name
    }
    return Submission(
        found, {path: beside[path] for path in beside if not path.startswith("../..")}
    )


def _without_zips(entries: list[Entry]) -> list[Entry]:
    result = [entry for entry in entries if entry.suffix != ".zip"]
    for entry in entries:
        if entry.suffix == ".zip":
            result += sources.zip_entries(str(entry.path), entry.read())
            sources.check(result)
    return result


def _candidates(
    files: Files, answers: frozenset[str]
) -> tuple[dict[str, Notebook], list[Unusable]]:
    """The notebooks. Scripts count only if no notebook has the answers: they may be helpers."""
    notebooks: dict[str, Notebook] = {}
    flaws: list[Unusable] = []
    for suffix in notebook.SUFFIXES:
        found = {}
        for name in (name for name in files if name.lower().endswith(suffix)):
            try:
                found[name] = _read(name, files[name])
            except Unusable as flaw:
                flaws.append(flaw)
        if any(_mentions(each, answers) for each in found.values()):
            return found, flaws
        notebooks = notebooks or found
    if not notebooks and not flaws:
        sent = ", ".join(list(files)[:3]) or "nothing"
        status = Status.UNREADABLE if files else Status.EMPTY
        flaws.append(Unusable(status, f"There is no .ipynb or .py file: it holds {sent}."))
    return notebooks, flaws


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


def _mentions(candidate: Notebook, names: frozenset[str]) -> bool:
    return any(not names.isdisjoint(re.findall(r"\w+", cell.source)) for cell in candidate.code)


def _refuse_other_assignment(
    name: str, found: Notebook, assignment: str, answers: Mapping[str, frozenset[str]]
) -> None:
    others = [other for other, names in answers.items() if _mentions(found, names)]
    if found.assignment not in (None, assignment):
        others.insert(0, found.assignment or "")
    if others:
        raise Unusable(Status.WRONG_ASSIGNMENT, f"{name} is work on {others[0]}.")
