"""The solution notebook, in the format of `otter assign`, read as something to run."""

import ast
import contextlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import yaml

from autograder import notebook
from autograder.errors import UserError
from autograder.locator import QuestionLocator, QuestionSpec, defined_in
from autograder.notebook import Cell, NotANotebook, Notebook

_MARKER = re.compile(r"#\s+(assignment\s+config|(?:begin|end)\s+\w+)", re.IGNORECASE)
_FENCE = re.compile(r"^\s*```otter\s*\n(.*?)^\s*```\s*$", re.MULTILINE | re.DOTALL)
_IGNORED = re.compile(r"(##\s*ignore\s*##|#\s*ignore)", re.IGNORECASE)
_IMPORT = re.compile(r"^[ \t]*((?:import|from) (?:[^(\n]*\([^)]*\)|.*))", re.MULTILINE)
_MIN_CUE = 12  # characters; a student might write a shorter line too


@dataclass(frozen=True)
class Master:
    """An autograder.zip is read into one of these too, with no solution."""

    path: Path
    config: dict[str, Any]  # as in `# ASSIGNMENT CONFIG`
    answers: frozenset[str]  # the questions' names, and the names that their solutions define
    imports: dict[str, str]  # from a name that the solution imports to what it stands for
    solution: Notebook | None = None  # without the cells that hold otter's tests
    questions: dict[str, dict[str, Any]] = field(default_factory=dict)  # their settings
    tests: dict[str, Any] | None = None  # otter's, unless `otter assign` has yet to make them
    locator: QuestionLocator = field(default_factory=QuestionLocator)

    @property
    def libraries(self) -> list[str]:
        """What students and otter's tests probably import."""
        tests = [
            t.decode(errors="replace") for t in (self.tests or {}).values() if type(t) is bytes
        ]
        names = [*self.imports.values(), *imports_in(tests).values()]
        names = [name for name in names if name.partition(".")[0] != "otter"]
        return [*names, *self.config.get("libraries", ())]

    @property
    def grading(self) -> dict[str, Any]:
        """What otter would write to otter_config.json."""
        generate, seed = self.config.get("generate"), self.config.get("seed") or {}
        settings = dict(generate) if isinstance(generate, dict) else {}
        if seed.get("variable"):
            settings |= {"seed_variable": seed["variable"], "seed": seed.get("autograder_value")}
        return settings | (
            {"plugins": self.config["plugins"]} if self.config.get("plugins") else {}
        )


def document(path: Path) -> Any:
    """In nbformat's shape, from an .ipynb file or from jupytext's percent format."""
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
    block = question = ""
    has_tests = False
    for cell in _unfenced(cells):
        match _marker(cell):
            case "assignment config":
                config |= _with_config_file(path, _settings(path, cell))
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
    return Master(path, config, answers, imports, solution, questions, tests, locator)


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


def imports_in(sources: Iterable[str]) -> dict[str, str]:
    """`import a.b` is listed under "a.b", which no test can mistake for a name."""
    found: dict[str, str] = {}
    for line in (line for source in sources for line in _IMPORT.findall(source)):
        with contextlib.suppress(SyntaxError):  # prose in a docstring
            match ast.parse(line).body[0]:
                case ast.Import(names):
                    found |= {each.asname or each.name: each.name for each in names}
                case ast.ImportFrom(module, names):
                    for each in names:
                        name = f"{module}.*" if each.name == "*" else each.asname or each.name
                        found[name] = f"{module}.{each.name}"
    return found


def _unfenced(cells: Iterable[Cell]) -> Iterator[Cell]:
    """A fenced `otter` block in a text cell counts as a raw cell."""
    for cell in cells:
        blocks = _FENCE.findall(cell.source) if cell.kind == "markdown" else []
        yield from [Cell(cell.number, "raw", block) for block in blocks] or [cell]


def _marker(cell: Cell) -> str:
    found = _MARKER.match(cell.source) if cell.kind == "raw" else None
    return " ".join(found[1].lower().split()) if found else ""


def _with_config_file(path: Path, settings: dict[str, Any]) -> dict[str, Any]:
    name = settings.get("config_file")
    return dict(yaml.safe_load((path.parent / name).read_bytes())) | settings if name else settings


def _settings(path: Path, cell: Cell) -> dict[str, Any]:
    try:
        return dict(yaml.safe_load(cell.source) or {})
    except (yaml.YAMLError, TypeError, ValueError):
        raise UserError(
            f"{path}, cell {cell.number}: write each line after the first as `key: value`."
        ) from None
