"""Reads a master notebook: the solution, with the marker cells that `otter assign` takes."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from autograder import notebook
from autograder.course.master import Master, imports_in
from autograder.errors import UserError
from autograder.locator import QuestionLocator, QuestionSpec
from autograder.notebook import Cell, NotANotebook, Notebook, defined_in

_MARKER = re.compile(r"#\s+(assignment\s+config|(?:begin|end)\s+\w+)", re.IGNORECASE)
# `# BEGIN SOLUTION` and `# BEGIN PROMPT` also mark lines of code, unless they are the whole cell.
_MISPLACED = re.compile(
    r"#\s+(assignment\s+config|(begin|end)\s+(question|tests))[ \t]*(\n|$)"
    r"|#\s+(begin|end)\s+(solution|prompt)$",
    re.IGNORECASE,
)
_FENCE = re.compile(r"^\s*```otter\s*\n(.*?)^\s*```\s*$", re.MULTILINE | re.DOTALL)
_IGNORED = re.compile(r"(##\s*ignore\s*##|#\s*ignore)", re.IGNORECASE)
# Outside a solution block, `# solution` may be an ordinary comment.
_LOWER_CASE_MARK = re.compile(r"([^\s#][ \t]*)#[ \t]*solution[ \t]*$", re.IGNORECASE | re.MULTILINE)
_MIN_CUE = 12  # characters. A shorter line of a prompt could also be in a student's answer.


def document(path: Path) -> Any:
    """Load an .ipynb file, or a .py file in jupytext's percent format, as nbformat's JSON."""
    if path.suffix.lower() != ".py":
        return notebook.json_document(path.read_bytes())
    import jupytext  # slow to import

    return jupytext.reads(notebook.script_text(path.read_bytes()), fmt="py:percent")


def read(path: Path) -> Master:
    try:
        cells = notebook.from_document(document(path)).cells
    except NotANotebook as error:
        raise UserError(f"{path} {error}.") from None
    config: dict[str, Any] = {}
    questions: dict[str, dict[str, Any]] = {}
    kept: list[Cell] = []
    places: list[tuple[str, bool, Cell]] = []  # in which question, and whether in its solution
    answer_cells: dict[str, list[Cell]] = {}
    block = question = ""
    has_tests = False
    for cell in _unfenced(cells):
        _refuse_misplaced_marker(path, cell)
        match _marker(cell):
            case "assignment config":
                config = _merged(config, _with_config_file(path, _settings(path, cell)))
            case "begin question":
                settings = _settings(path, cell)
                if not (question := str(settings.get("name", ""))):
                    raise UserError(f"{path}, cell {cell.number}: add a line like `name: q1`.")
                questions[question] = settings
            case "end question":
                kept.append(replace(cell, checks=(question,)))
                question = ""
            case "":
                has_tests |= block == "begin tests"
                if block != "begin tests" and not _IGNORED.match(cell.source):
                    if block == "begin solution":
                        cell = replace(
                            cell, source=_LOWER_CASE_MARK.sub(r"\1# SOLUTION", cell.source)
                        )
                        answer_cells.setdefault(question, []).append(cell)
                    kept.append(cell)
                    places.append((question, block == "begin solution", cell))
            case other:
                block = other
    solution = Notebook(tuple(kept))
    imports = imports_in(cell.source for cell in solution.code)
    locator = _locator(questions, places)
    code = (cell.source for _, solves, cell in places if solves and cell.kind == "code")
    answers = frozenset(questions).union(*map(defined_in, code))
    tests = None if has_tests else dict[str, Any]()
    return Master(path, config, answers, imports, solution, questions, tests, locator, answer_cells)


def _locator(
    questions: dict[str, dict[str, Any]], places: list[tuple[str, bool, Cell]]
) -> QuestionLocator:
    def text(*wanted: object) -> str:
        return "\n\n".join(c.source for *place, c in places if (*place, c.kind) == wanted)

    parts = {
        name: QuestionSpec(
            text(name, False, "markdown"),
            text(name, True, "markdown"),
            frozenset(defined_in(text(name, True, "code"))),
            bool(settings.get("manual")),
        )
        for name, settings in questions.items()
    }
    given = [(q, c) for q, solves, c in places if not solves and (c.kind == "markdown" or not q)]
    lines = {(line.strip(), q) for q, c in given for line in c.source.splitlines()}
    counts = Counter(line for line, _ in lines)
    cues = {line: q for line, q in lines if q and counts[line] == 1 and len(line) >= _MIN_CUE}
    return QuestionLocator(parts, frozenset(cell.source.strip() for _, cell in given), cues)


def _unfenced(cells: Iterable[Cell]) -> Iterator[Cell]:
    """Replace each text cell that holds fenced `otter` blocks by one raw cell for each block."""
    for cell in cells:
        blocks = _FENCE.findall(cell.source) if cell.kind == "markdown" else []
        if not blocks:
            yield cell
        for block in blocks:
            yield Cell(cell.number, "raw", block)


def _marker(cell: Cell) -> str:
    found = _MARKER.match(cell.source) if cell.kind == "raw" else None
    return " ".join(found[1].lower().split()) if found else ""


def _refuse_misplaced_marker(path: Path, cell: Cell) -> None:
    """otter takes a marker in a code or text cell for a comment, and silently loses a question."""
    if cell.kind in ("code", "markdown") and (found := _MISPLACED.match(cell.source.strip())):
        kind = "code" if cell.kind == "code" else "text"
        raise UserError(
            f"{path}, cell {cell.number}: `{found[0].strip()}` is in a {kind} cell, and markers "
            "must be in raw cells. In Jupyter, select the cell and press Esc and then R."
        )


def _with_config_file(path: Path, settings: dict[str, Any]) -> dict[str, Any]:
    if not (name := settings.get("config_file")):
        return settings
    return _merged(dict(yaml.safe_load((path.parent / name).read_bytes()) or {}), settings)


def _merged(base: dict[str, Any], settings: dict[str, Any]) -> dict[str, Any]:
    """Override `base` key by key, also inside sections such as `generate`, as otter does."""
    merged = base | settings
    for key, value in settings.items():
        if isinstance(value, dict) and isinstance(base.get(key), dict):
            merged[key] = _merged(base[key], value)
    return merged


def _settings(path: Path, cell: Cell) -> dict[str, Any]:
    try:
        return dict(yaml.safe_load(cell.source) or {})
    except (yaml.YAMLError, TypeError, ValueError):
        raise UserError(
            f"{path}, cell {cell.number}: write each line after the first as `key: value`."
        ) from None
