"""The solution notebook, in the format of `otter assign`, read as something to run."""

import ast
import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml

from autograder import notebook
from autograder.errors import UserError
from autograder.notebook import Cell, NotANotebook, Notebook

_MARKER = re.compile(r"#\s+(assignment config|(?:begin|end)\s+\w+)", re.IGNORECASE)
_IGNORED = re.compile(r"(##\s*ignore\s*##|#\s*ignore)", re.IGNORECASE)
_DEFINITION = re.compile(r"^(?:def|class)\s+(\w+)|^(\w+)\s*=", re.MULTILINE)


@dataclass(frozen=True)
class Master:
    path: Path
    config: dict[str, Any]
    solution: Notebook  # without the cells that hold otter's tests
    answers: frozenset[str]  # the questions' names, and the names that their solutions define

    @property
    def libraries(self) -> list[str]:
        """What the solution imports, and so what students probably do."""
        return [name for cell in self.solution.code for name in _imports(cell.source)]


def marker(cell: Cell) -> str:
    """ "begin question", "end tests" and so on, or nothing if the cell is not a marker."""
    found = _MARKER.match(cell.source.strip()) if cell.kind == "raw" else None
    return " ".join(found[1].lower().split()) if found else ""


def read(path: Path) -> Master:
    try:
        cells = notebook.parse(path.name, path.read_bytes()).cells
    except NotANotebook as error:
        raise UserError(f"{path} {error}.") from None
    config: dict[str, Any] = {}
    kept: list[Cell] = []
    answers: set[str] = set()
    block = question = ""
    for cell in cells:
        match marker(cell):
            case "assignment config":
                config |= _settings(path, cell)
            case "begin question":
                if not (question := str(_settings(path, cell).get("name", ""))):
                    raise UserError(f"{path}, cell {cell.number}: add a line like `name: q1`.")
                answers.add(question)
            case "end question":
                kept.append(replace(cell, checks=(question,)))
            case "":
                if block != "begin tests" and not _IGNORED.match(cell.source):
                    kept.append(cell)
                if block == "begin solution" and cell.kind == "code":
                    answers.update(map("".join, _DEFINITION.findall(cell.source)))
            case other:
                block = other
    return Master(path, config, Notebook(tuple(kept)), frozenset(answers))


def _settings(path: Path, cell: Cell) -> dict[str, Any]:
    try:
        return dict(yaml.safe_load(cell.source) or {})
    except (yaml.YAMLError, TypeError, ValueError):
        raise UserError(
            f"{path}, cell {cell.number}: write each line after the first as `key: value`."
        ) from None


def _imports(source: str) -> Iterator[str]:
    for line in re.findall(r"^\s*((?:import|from) (?:[^(\n]*\([^)]*\)|.*))", source, re.MULTILINE):
        with contextlib.suppress(SyntaxError):  # prose in a docstring
            match ast.parse(line).body[0]:
                case ast.Import(names):
                    yield from (alias.name for alias in names)
                case ast.ImportFrom(module, names):
                    yield from (f"{module}.{alias.name}" for alias in names)
