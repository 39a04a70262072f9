"""Reads a folder of source notebooks as one assignment. Each graded cell is a question."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fnmatch import fnmatch
from itertools import count, takewhile
from pathlib import Path
from typing import Any, NamedTuple

from autograder import notebook
from autograder.course.formats.nbgrader import config as configs
from autograder.course.formats.nbgrader.cells import BadCell, SourceCell
from autograder.course.formats.nbgrader.config import Config
from autograder.course.formats.nbgrader.locator import CellLocator
from autograder.course.master import Master, imports_in
from autograder.course.support_files import SupportFiles
from autograder.errors import UserError
from autograder.files import files_under, is_clutter
from autograder.layout import Folders, HandoutCell, HandoutNotebook, Layout, Role
from autograder.locator import QuestionSpec
from autograder.notebook import TEST, Cell, NotANotebook, Notebook, defined_in

_VARIANTS = "right", "mistakes", "unlisted"  # in a course, beside the solution


class PlacedCell(NamedTuple):
    handout: HandoutCell
    written: SourceCell
    question: str  # if it is graded


@dataclass(frozen=True, kw_only=True)
class Source(Master):
    """An nbgrader assignment. Its `path` is the first notebook's."""

    settings: Config
    cells: tuple[PlacedCell, ...]  # of all the notebooks
    kernels: dict[str, str] = field(default_factory=dict)  # by the notebook's name
    autotests: str = ""  # the text of the file of templates


def is_source(folder: Path) -> bool:
    """Whether a notebook in the folder has a cell that nbgrader grades."""
    return any(map(is_source_notebook, _notebooks(folder)))


def is_source_notebook(path: Path) -> bool:
    """An otter master is not, even if it was made from one."""
    content = path.read_bytes()
    is_possible = b'"nbgrader"' in content and b"# BEGIN QUESTION" not in content
    return path.suffix == ".ipynb" and is_possible and _is_graded(_raw_cells(path))


def read(folder: Path) -> Source:
    config = configs.load(folder)
    paths = [path for path in _notebooks(folder) if _is_wanted(path.relative_to(folder), config)]
    documents = {path: document(path, config) for path in paths}
    graded = {path: each for path, each in documents.items() if _is_graded(each["cells"])}
    if not graded:
        raise UserError(
            f"No notebook in {folder} has a cell that nbgrader grades. Give an assignment's "
            "folder in source/."
        )
    cells = _placed(graded, config)
    notebooks = tuple(
        HandoutNotebook(
            path.stem, tuple(c.handout for c in cells if c.handout.cell.file == path.stem)
        )
        for path in graded
    )
    folders = Folders(
        config.structure, config.submitted, folder.name, config.excluded_students, config.timezone
    )
    layout = Layout(notebooks, folders, frozenset(p.stem for p in paths if p not in graded))
    solution = Notebook(tuple(map(_solved, cells)))
    code = [each.written.source for each in cells if each.written.kind == "code"]
    questions = {each.question: each for each in cells if each.question}
    templates = _templates(folder, config) if any(map(has_autotests, cells)) else None
    others = (*graded, *config.files, config.header, config.footer, templates)
    return Source(
        next(iter(graded)),
        {},
        frozenset(name for each in cells for name in each.handout.names),
        imports_in(code),
        solution,
        {name: _settings(each) for name, each in questions.items()},
        tests={},
        locator=_locator(cells),
        answer_cells={
            name: [solution.cells[number - 1] for number in numbers]
            for name, each in questions.items()
            if (numbers := _answers(each.handout))
        },
        layout=layout,
        read_from=tuple(filter(None, others)),
        home=config.root,
        settings=config,
        cells=cells,
        kernels={path.stem: _kernel(each).get("name", "python3") for path, each in graded.items()},
        autotests=templates.read_text(encoding="utf-8-sig") if templates else "",
    )


def support_files(source: Source, *, is_in_course: bool) -> SupportFiles:
    """As in nbgrader, all but notebooks: one in a subfolder may be a draft of the solution."""
    folder, config = source.path.parent, source.settings
    data = {}
    for path in files_under(folder, skip=_VARIANTS if is_in_course else ()):
        name = path.relative_to(folder)
        is_secret = path.suffix == ".ipynb" or path.name == config.database.name  # it has the tests
        if _is_wanted(name, config) and not is_secret and str(name) != config.autotest_file:
            data[str(name)] = path.read_bytes()
    # The source's copy of a file that students edit may be solved, so it never replaces theirs.
    solved = {
        name: data.pop(name) for name in map(os.path.normpath, config.editable) if name in data
    }
    assert source.layout
    for lecture in (f"{name}.ipynb" for name in source.layout.ungraded):  # a cell may `%run` it
        solved[lecture] = (folder / lecture).read_bytes()
    given = (n for n in data if any(fnmatch(Path(n).name, each) for each in config.include))
    return SupportFiles(data, withheld=frozenset(data).difference(given), solved=solved)


def document(path: Path, config: Config) -> Any:
    """Load a notebook's JSON, with the cells of the header and the footer."""
    found = _document(path)
    if (language := str(_kernel(found).get("language", "python"))).lower() != "python":
        raise UserError(f"{path} is written in {language}. Only Python can be graded.")
    header, footer = _raw_cells(config.header), _raw_cells(config.footer)
    return found | {"cells": [*header, *notebook.raw_cells(found), *footer]}


def source_cells(path: Path, found: Any, config: Config) -> Iterator[tuple[Cell, SourceCell]]:
    """Read each cell of a notebook's JSON, as any notebook's and as nbgrader's."""
    added = len(_raw_cells(config.header))
    for cell, raw in zip(notebook.from_document(found).cells, found["cells"], strict=True):
        try:
            written = SourceCell.read(cell.kind, cell.source, _metadata(raw), config)
            yield replace(cell, source=written.for_students), written
        except BadCell as error:
            raise UserError(f"{path}, cell {cell.number - added}: {error}") from None


def has_autotests(cell: PlacedCell) -> bool:
    lines = cell.written.source.split("\n") if cell.handout.role is Role.TEST else ()
    return any(is_autotest(line, cell.written.config) for line in lines)


def is_autotest(line: str, config: Config) -> bool:
    return config.autotest in line and line.lstrip().startswith("#")


def _placed(documents: dict[Path, Any], config: Config) -> tuple[PlacedCell, ...]:
    read = {path: list(source_cells(path, each, config)) for path, each in documents.items()}
    ids = {path: [w.grade_id for _, w in own if w.points is not None] for path, own in read.items()}
    uses = Counter(each for own in ids.values() for each in own)
    placed, numbers = [], count(1)
    for path, own in read.items():
        if twin := next((each for each in ids[path] if ids[path].count(each) > 1), None):
            raise UserError(f"{path}: two graded cells have the ID `{twin}`. Change one.")
        answers, is_tested = list[int](), False
        for cell, written in own:
            label = f"{cell.number} of {path.stem}" if len(read) > 1 else ""
            cell = Cell(next(numbers), cell.kind, cell.source, pasted=cell.pasted, label=label)
            cell = replace(cell, grade_id=written.grade_id, origin=cell.number, file=path.stem)
            question = "" if written.points is None else written.grade_id
            if uses[question] > 1:
                question = re.sub(r"[^\w.-]+", "_", f"{path.stem}.{question}")
            given = HandoutCell(cell, written.role)
            if written.role is Role.ANSWER and cell.kind == "code":
                answers = [cell.number] if is_tested else [*answers, cell.number]
                given = replace(given, names=frozenset(defined_in(written.source)))
                is_tested = False
            elif written.role is Role.TEST:
                cell = replace(cell, kind=TEST, checks=(question,))
                given, is_tested = HandoutCell(cell, Role.TEST, answers=tuple(answers)), True
            placed.append(PlacedCell(given, written, question))
    return tuple(placed)


def _solved(cell: PlacedCell) -> Cell:
    return replace(cell.handout.cell, source=cell.written.solved)


def _answers(given: HandoutCell) -> tuple[int, ...]:
    return (given.cell.number,) if given.role is Role.ANSWER else given.answers


def _settings(cell: PlacedCell) -> dict[str, Any]:
    return {"points": cell.written.points, "manual": cell.handout.role is not Role.TEST}


def _locator(cells: tuple[PlacedCell, ...]) -> CellLocator:
    graded = {each.question: index for index, each in enumerate(cells) if each.question}
    return CellLocator(
        parts={name: _question(cells, index) for name, index in graded.items()},
        given=frozenset({"", *(each.handout.cell.source.strip() for each in cells)}),
        cells={each.handout.cell.number: each.handout for each in cells},
        own_cell={name: index + 1 for name, index in graded.items()},
        spans={name: _span(cells, index) for name, index in graded.items()},
    )


def _question(cells: tuple[PlacedCell, ...], index: int) -> QuestionSpec:
    given, written, _ = cells[index]
    if given.role is Role.TASK:
        return QuestionSpec(given.cell.source, written.mark_scheme, is_manual=True)
    first = min(given.answers, default=index + 1)
    above = [
        each.handout for each in cells[: first - 1] if each.handout.cell.file == given.cell.file
    ]
    texts = (each.cell for each in reversed(above) if each.role is not Role.ANSWER)
    prompt = next((cell.source for cell in texts if cell.kind == "markdown"), "")
    if given.role is Role.TEST:
        names = (cells[number - 1].handout.names for number in given.answers)
        return QuestionSpec(prompt, names=frozenset().union(*names))
    solution = f"```python\n{written.solved}\n```" if written.kind == "code" else written.solved
    return QuestionSpec(prompt, solution, given.names, is_manual=True)


def _span(cells: tuple[PlacedCell, ...], index: int) -> range:
    """The numbers of the cells in which a question is answered. A task's are below it."""
    given, number = cells[index].handout, index + 1
    if given.role is Role.TEST:
        return range(min(given.answers, default=number), number)
    if given.role is Role.ANSWER:
        return range(number, number + 1)

    def is_for_task(cell: PlacedCell) -> bool:
        is_prose = cell.written.kind == "markdown" and cell.handout.role is not Role.ANSWER
        return not cell.question and not is_prose

    return range(number + 1, number + 1 + len(list(takewhile(is_for_task, cells[number:]))))


def _templates(folder: Path, config: Config) -> Path:
    for home in folder, config.root:
        if (home / config.autotest_file).is_file():
            return home / config.autotest_file
    raise UserError(
        f"{folder} has `{config.autotest}` lines, and there is no {config.autotest_file} in it "
        f"or in {config.root}."
    )


def _is_wanted(name: Path, config: Config) -> bool:
    return not any(fnmatch(part, each) for part in name.parts for each in config.ignore)


def _notebooks(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.glob("*.ipynb")) if not is_clutter(path.name)]


def _document(path: Path) -> Any:
    try:
        notebook.from_document(found := notebook.json_document(path.read_bytes()))
    except NotANotebook as error:
        raise UserError(f"{path} {error}.") from None
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}.") from None
    return found


def _raw_cells(path: Path | None) -> list[Any]:
    return notebook.raw_cells(_document(path)) if path else []


def _is_graded(raw_cells: Any) -> bool:
    flags = [each for each in map(_metadata, raw_cells) if isinstance(each, dict)]
    return any(each.get("grade") or each.get("task") for each in flags)


def _metadata(raw_cell: Any) -> Any:
    return (raw_cell.get("metadata") or {}).get("nbgrader")


def _kernel(found: Any) -> Any:
    return (found.get("metadata") or {}).get("kernelspec") or {}
