"""Sorts one student's notebooks among those of an nbgrader assignment, and joins them."""

import json
from collections import defaultdict
from collections.abc import Mapping
from pathlib import PurePosixPath

from autograder import notebook
from autograder.layout import HandoutNotebook, Layout, Role
from autograder.notebook import Notebook
from autograder.results import Status
from autograder.submissions.archives import Unusable

_CLOSE = 0.75


def pick(candidates: Mapping[str, Notebook], layout: Layout) -> dict[str, str]:
    """Map the name of each of the assignment's notebooks that was handed in to its file."""
    groups = defaultdict(list)
    for path, candidate in candidates.items():
        if given := _made_from(path, candidate, layout):
            groups[given.name].append(path)
    if candidates and not groups:
        path, first = next(iter(candidates.items()))
        if layout.notebooks[1:] or any(cell.grade_id for cell in first.cells):
            raise Unusable(Status.WRONG_ASSIGNMENT, f"{path} has none of this assignment's cells.")
        groups[layout.notebooks[0].name] = list(candidates)
    return {
        given.name: _only_one({path: candidates[path] for path in groups[given.name]}, given)
        for given in layout.notebooks
        if given.name in groups
    }


def joined(saved: Mapping[str, bytes], places: list[tuple[str, int]]) -> bytes:
    """Make one notebook's file of the cells at these places: a name in `saved`, and a number."""
    if len(saved) == 1 and all(number == n for n, (_, number) in enumerate(places, 1)):
        return next(iter(saved.values()))
    cells = {}
    for name, content in saved.items():
        try:
            cells[name] = dict(enumerate(notebook.raw_cells(notebook.json_document(content)), 1))
        except notebook.NotANotebook:  # a script
            return content
    return json.dumps({"cells": [cells[name].get(number, {}) for name, number in places]}).encode()


def _made_from(path: str, candidate: Notebook, layout: Layout) -> HandoutNotebook | None:
    """Its cells decide, and its name where they leave it close, as when one is another's copy."""
    stem = PurePosixPath(path).stem
    if stem in layout.ungraded:
        return None
    likeness = {each.name: each.likeness(candidate) for each in layout.notebooks}
    best = max(likeness, key=likeness.__getitem__)
    if not likeness[best] and any(cell.grade_id for cell in candidate.cells):
        return None
    if stem in likeness and likeness[stem] >= _CLOSE * likeness[best]:
        best = stem
    elif not likeness[best]:
        return None
    return next(each for each in layout.notebooks if each.name == best)


def _only_one(candidates: Mapping[str, Notebook], given: HandoutNotebook) -> str:
    """Prefer one that has work in it, then one with the right name, then one like the handout."""
    handout = {each.cell.source.strip() for each in given.cells}
    own = {
        path: tuple(c.source for c in each.cells if c.source.strip() not in {"", *handout})
        for path, each in candidates.items()
    }
    worked = [path for path in candidates if _has_answers(candidates[path], given)]
    paths = worked or [path for path in candidates if own[path]] or list(candidates)
    paths = [path for path in paths if PurePosixPath(path).stem == given.name] or paths
    likeness = {path: given.likeness(candidates[path]) for path in paths}
    paths = [path for path in paths if 2 * likeness[path] >= max(likeness.values())]
    if len({own[path] for path in paths}) > 1:
        raise Unusable(
            Status.SEVERAL_NOTEBOOKS, f"Any of these could be the one: {', '.join(paths)}."
        )
    return paths[0]


def _has_answers(candidate: Notebook, given: HandoutNotebook) -> bool:
    """Whether any answer cell is not as it was handed out."""
    blanks = {each.cell.source.strip() for each in given.cells if each.role is Role.ANSWER}
    answers = {each.cell.number for each in given.cells if each.role is Role.ANSWER}
    cells = given.restore(candidate)
    found = [cell for cell in cells if cell.origin in answers]
    return len(found) < len(answers) or any(cell.source.strip() not in blanks for cell in found)
