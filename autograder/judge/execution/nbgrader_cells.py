"""The cells that are run for an nbgrader assignment, from a notebook that has been restored."""

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from autograder.course.formats.nbgrader.source import Source
from autograder.course.formats.nbgrader.statements import statements, visible_statements
from autograder.judge.execution.leftovers import PLACEHOLDER, without_leftovers
from autograder.layout import Role
from autograder.notebook import TEST, Cell, Notebook
from autograder.sandbox.runtime.nbgrader_cells import NAME

# Among the secrets that a notebook is given, if the solution needs what hidden tests do to it.
HIDDEN_TESTS = "<hidden tests>"

_IMPORTS = ast.Import, ast.ImportFrom
_ASSIGNED_ATTRIBUTE = re.compile(r"(?<!self)\.([A-Za-z]\w*) *=(?!=)")


def begin_notebook(sources: Iterable[str]) -> str:
    """The code that is run before a notebook that has these cells."""
    attributes = {name for source in sources for name in _ASSIGNED_ATTRIBUTE.findall(source)}
    return f"{NAME}.begin_notebook({sorted(attributes)})"


def end_of_notebook(question: str) -> str:
    """The check that marks where a question's notebook ends, if another follows it."""
    return f"<end of the notebook of {question}>"


def cells_to_run(notebook: Notebook, source: Source, *, with_hidden: bool) -> list[Cell]:
    """Each notebook starts afresh, and each test is replayed after its place has been marked."""
    cells, file, ends = list[Cell](), "", list[str]()
    for cell in notebook.cells:
        if cell.file not in ("", file):
            cells += [Cell(0, TEST, "", tuple(ends))] if ends else []
            file, ends = cell.file, []
            sources = (each.source for each in notebook.cells if each.file == file)
            cells.append(Cell(0, "code", begin_notebook(sources)))
        ends += map(end_of_notebook, cell.checks)
        if cell.kind == "code":
            cells.append(_without_leftovers(cell, source))
        elif cell.kind == TEST and cell.checks:
            written = source.cells[cell.origin - 1].written
            own = statements(written) if with_hidden else visible_statements(written)
            # Imports first, on their own: they are kept even if the rest meets a limit.
            imports = [each.code for each in own if isinstance(each.node, _IMPORTS)]
            replay = "\n".join(_replays([imports, [each.code for each in own]]))
            cells += [
                replace(cell, source="", ran_cleanly=False),
                Cell(cell.number, "code", replay),
            ]
    last = max((n for n, cell in enumerate(cells) if cell.kind == TEST), default=-1)
    return cells[:-1] if last == len(cells) - 2 >= 0 else cells  # nothing follows that replay


def _replays(groups: Iterable[list[str]]) -> Iterator[str]:
    return (f"{NAME}.replay({group!r})" for group in groups if group)


def _without_leftovers(cell: Cell, source: Source) -> Cell:
    """In a function, the error stays if any test looks for it."""
    if PLACEHOLDER not in cell.source:
        return cell
    tests = (each.written.source for each in source.cells if each.handout.role is Role.TEST)
    is_tested = any(PLACEHOLDER in test for test in tests)
    given = source.cells[cell.origin - 1].handout.cell.source if cell.origin else ""
    return replace(cell, source=without_leftovers(cell.source, given, in_functions=not is_tested))
