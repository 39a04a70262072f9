"""Notebooks as plain cells, read from whatever Jupyter, Colab or an editor saved."""

import hashlib
import json
import re
from dataclasses import dataclass
from importlib.util import decode_source
from typing import Any

SUFFIXES = (".ipynb", ".py")
TEST = "test"  # the kind of a cell that stands where one of nbgrader's tests runs
_DEFINITION = re.compile(r"^(?:def|class)\s+(\w+)|^(\w+)\s*=", re.MULTILINE)
_SKIP_TAGS = {"otter_ignore", "skip-execution"}
_CHECK_OUTCOME = re.compile(r"^(\S{1,100}) (?:results:( All test cases passed)?|(passed!))", re.M)


class NotANotebook(ValueError):
    """The file cannot be read. The message is written to follow the file's name."""


@dataclass(frozen=True)
class Cell:
    number: int  # from 1, counting cells of every kind, as JupyterLab's status bar does
    kind: str
    source: str
    checks: tuple[str, ...] = ()  # questions that are tested right after this cell
    ran_cleanly: bool = False  # whether its saved outputs show that it ran with no error
    pasted: str = ""  # a digest of the images that are attached to it
    outcomes: tuple[tuple[str, bool], ...] = ()  # each check in its saved outputs: did it pass?
    has_saved_error: bool = False
    # The rest is for an nbgrader assignment, whose notebooks are joined into one.
    grade_id: str = ""
    origin: int = 0  # the number of the handout's cell that it is, unless it was added
    file: str = ""  # the name of the notebook that it is in
    label: str = ""  # where its author finds it, such as "3 of problem2"

    @property
    def name(self) -> str:
        """What follows the word "cell" in a message."""
        return self.label or str(self.number)


@dataclass(frozen=True)
class Notebook:
    cells: tuple[Cell, ...]
    assignment: str | None = None  # as the handout's metadata names it
    python: tuple[int, ...] = ()  # the version that it was last run on

    @property
    def code(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.kind == "code" and cell.source.strip()]

    @property
    def files(self) -> set[str]:
        """The names of the notebooks that it was joined from."""
        return {cell.file for cell in self.cells} - {""}

    @property
    def sources(self) -> tuple[str, ...]:
        return tuple(cell.source for cell in self.code)


def parse(name: str, content: bytes) -> Notebook:
    """Read an .ipynb file of format 3 or 4, or a .py file with or without `# %%` cells."""
    if not name.lower().endswith(".py"):
        return from_document(json_document(content))
    # Not read with jupytext, which would turn a comment such as `# copy the data` into a magic.
    sources = filter(None, re.split(r"(?m)^(?=# ?%%)", script_text(content)))
    return Notebook(tuple(_script_cell(n, source) for n, source in enumerate(sources, 1)))


def defined_in(source: str) -> set[str]:
    return set(map("".join, _DEFINITION.findall(source)))


def script_text(content: bytes) -> str:
    try:
        return decode_source(content)
    except (SyntaxError, UnicodeDecodeError, LookupError) as error:
        raise NotANotebook("is not UTF-8 text, so Python cannot read it") from error


def json_document(content: bytes) -> Any:
    try:
        return json.loads(content)
    except UnicodeDecodeError as error:
        raise NotANotebook("is not a notebook: it is not UTF-8 text") from error
    except (ValueError, RecursionError) as error:
        raise NotANotebook(f"is cut short, or is not a notebook ({error})") from error


def from_document(document: Any) -> Notebook:
    """Read a notebook's JSON. It is not validated, since most flaws need not stop grading."""
    try:
        return _notebook(document)
    except (AttributeError, LookupError, TypeError) as error:
        raise NotANotebook("is JSON, but not a Jupyter notebook") from error


def _script_cell(number: int, source: str) -> Cell:
    """Make a cell without its `# %%` line, so that line numbers match the editor's."""
    source = re.sub(r"^# ?%%.*\n?", "", source)
    is_code = re.search(r"(?m)^\s*[^#\s]", source)
    return Cell(number, "code" if is_code else "markdown", source)


def raw_cells(document: Any) -> Any:
    if "worksheets" in document:
        return [cell for sheet in document["worksheets"] for cell in sheet["cells"]]
    return document["cells"]


def _notebook(document: Any) -> Notebook:
    language = (document.get("metadata") or {}).get("language_info") or {}
    assignment = _otter(document).get("assignment_name")
    return Notebook(
        tuple(_cell(number, cell) for number, cell in enumerate(raw_cells(document), 1)),
        assignment if isinstance(assignment, str) else None,
        tuple(map(int, re.findall(r"\d{1,3}", str(language.get("version", "")))[:2])),
    )


def _cell(number: int, cell: Any) -> Cell:
    tags = (cell.get("metadata") or {}).get("tags") or ()
    skipped = _otter(cell).get("ignore") or _SKIP_TAGS.intersection(tags)
    outputs = [each.get("output_type") for each in cell.get("outputs") or () if type(each) is dict]
    pasted = cell.get("attachments")
    return Cell(
        number,
        "skipped" if skipped else str(cell["cell_type"]),
        "".join(cell.get("source") or cell.get("input") or ""),
        tuple(map(str, _otter(cell).get("tests") or ())),
        bool(cell.get("execution_count")) and "error" not in outputs,
        hashlib.sha256(ascii(pasted).encode()).hexdigest() if pasted else "",
        _check_outcomes(cell) if "execute_result" in outputs else (),
        "error" in outputs,
        _grade_id(cell),
    )


def _grade_id(cell: Any) -> str:
    flags = (cell.get("metadata") or {}).get("nbgrader")
    return str(flags.get("grade_id") or "") if isinstance(flags, dict) else ""


def _check_outcomes(cell: Any) -> tuple[tuple[str, bool], ...]:
    """Read what otter's `check` or `check_all` showed when the cell was last run."""
    try:
        text = "".join(cell["outputs"][-1]["data"]["text/plain"])
    except (LookupError, TypeError):
        return ()
    return tuple((name, any(passed)) for name, *passed in _CHECK_OUTCOME.findall(text))


def _otter(node: Any) -> Any:
    return (node.get("metadata") or {}).get("otter") or {}
