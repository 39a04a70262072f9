"""Makes the notebooks that students get: no solutions, hidden tests, mark schemes or outputs."""

import json
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

from autograder.course.formats.nbgrader.cells import SourceCell
from autograder.course.formats.nbgrader.source import Source, document, source_cells
from autograder.layout import Role

_DROPPED = "celltoolbar", "widgets"  # the second holds the state of the solution's widgets


def notebooks(source: Source, expanded: Mapping[str, str]) -> dict[str, bytes]:
    """Return each by its file's name. `expanded` has the `AUTOTEST` cells' texts, by question."""
    assert source.layout
    made = {}
    for name in (*source.kernels, *sorted(source.layout.ungraded)):
        found = document(path := source.path.with_name(f"{name}.ipynb"), source.settings)
        own = [each for each in source.cells if each.handout.cell.file == name]
        cells = [(c.written, expanded.get(c.question, c.handout.cell.source)) for c in own]
        cells = cells or [(w, c.source) for c, w in source_cells(path, found, source.settings)]
        raw = [_cell(each, *cell) for each, cell in zip(found["cells"], cells, strict=True)]
        made[path.name] = _notebook(raw, found.get("metadata") or {})
    return made


def _notebook(cells: list[dict[str, Any]], metadata: dict[str, Any]) -> bytes:
    """The cells get new ids, since the header's could be the same as the notebook's."""
    whole = {
        "cells": [cell | {"id": f"cell-{number}"} for number, cell in enumerate(cells, 1)],
        "metadata": {key: value for key, value in metadata.items() if key not in _DROPPED},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return f"{json.dumps(whole, indent=1, sort_keys=True, ensure_ascii=False)}\n".encode()


def _cell(raw: Any, written: SourceCell, text: str) -> dict[str, Any]:
    metadata = dict(raw.get("metadata") or {})
    if written.grade_id:
        metadata["deletable"] = False
    if written.grade_id and written.role is not Role.ANSWER:
        metadata["editable"] = False
    cell = {"cell_type": raw["cell_type"], "metadata": metadata, "source": text.splitlines(True)}
    if raw["cell_type"] == "code":
        return cell | {"execution_count": None, "outputs": []}
    images = (raw.get("attachments") or {}).items()  # some may be a solution's or a mark scheme's
    shown = {name: image for name, image in images if f"attachment:{name}" in unquote(text)}
    return cell | ({"attachments": shown} if shown else {})
