"""Notebooks as plain cells, read from whatever Jupyter, Colab or an editor saved."""

import json
import re
from dataclasses import dataclass
from importlib.util import decode_source
from typing import Any

SUFFIXES = (".ipynb", ".py")
_SKIP_TAGS = {"otter_ignore", "skip-execution"}


class NotANotebook(ValueError):
    """The message finishes a sentence that begins with the file's name."""


@dataclass(frozen=True)
class Cell:
    number: int  # from 1, counting cells of every kind, as JupyterLab's status bar does
    kind: str
    source: str
    checks: tuple[str, ...] = ()  # questions that are tested right after this cell


@dataclass(frozen=True)
class Notebook:
    cells: tuple[Cell, ...]
    assignment: str | None = None  # as the handout's metadata names it

    @property
    def code(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.kind == "code" and cell.source.strip()]


def parse(name: str, content: bytes) -> Notebook:
    """Read an .ipynb file of format 3 or 4, or a .py file with or without `# %%` cells."""
    document = parse_document(name, content)
    try:
        return _notebook(document)
    except (AttributeError, LookupError, TypeError) as error:
        raise NotANotebook("is JSON, but not a Jupyter notebook") from error


def parse_document(name: str, content: bytes) -> Any:
    """The notebook in nbformat's shape. Not validated: a flaw in it need not stop grading."""
    if name.lower().endswith(".py"):
        return _script(content)
    try:
        return json.loads(content)
    except UnicodeDecodeError as error:
        raise NotANotebook("is not a notebook: it is not UTF-8 text") from error
    except (ValueError, RecursionError) as error:
        raise NotANotebook(f"is cut short, or is not a notebook ({error})") from error


def _script(content: bytes) -> Any:
    try:
        text = decode_source(content)
    except (SyntaxError, UnicodeDecodeError, LookupError) as error:
        raise NotANotebook("is not UTF-8 text, so Python cannot read it") from error
    if not re.search(r"^# ?%%", text, re.MULTILINE):
        return {"cells": [{"cell_type": "code", "source": text}]}

    import jupytext  # slow to import, and most classes have no use for it

    try:
        return jupytext.reads(text, fmt="py:percent")
    except Exception as error:
        raise NotANotebook(f"has `# %%` cells that cannot be read ({error})") from error


def _notebook(document: Any) -> Notebook:
    if "worksheets" in document:
        cells = [cell for sheet in document["worksheets"] for cell in sheet["cells"]]
    else:
        cells = document["cells"]
    assignment = _otter(document).get("assignment_name")
    return Notebook(
        tuple(_cell(number, cell) for number, cell in enumerate(cells, 1)),
        assignment if isinstance(assignment, str) else None,
    )


def _cell(number: int, cell: Any) -> Cell:
    tags = (cell.get("metadata") or {}).get("tags") or ()
    skipped = _otter(cell).get("ignore") or _SKIP_TAGS.intersection(tags)
    return Cell(
        number,
        "skipped" if skipped else str(cell["cell_type"]),
        "".join(cell.get("source") or cell.get("input") or ""),
        tuple(map(str, _otter(cell).get("tests") or ())),
    )


def _otter(node: Any) -> Any:
    return (node.get("metadata") or {}).get("otter") or {}
