"""The students' copy of an assignment: the solution's notebook, less its answers."""

import json
import re
from collections.abc import Iterator
from typing import Any

import nbformat

from autograder import notebook
from autograder.course.assignment import Assignment
from autograder.course.cell_code import parse_cell
from autograder.course.formats.otter import api as otter_api
from autograder.course.formats.otter import solution_marks
from autograder.course.leaks import leaks
from autograder.course.master import Master
from autograder.errors import UserError
from autograder.files import files_under, write_whole


def release(assignment: Assignment) -> None:
    """Write the handout, unless it would give an answer away or hold code that cannot compile."""
    folder = assignment.handout.parent
    files = handout(assignment)
    if faults := list(_faults(assignment, files)):
        raise UserError("\n".join([f"`{assignment.name}` was not released.", *faults]))
    for name, content in files.items():
        write_whole(folder / name, content)
    for check in folder.glob("tests/*.py"):
        if f"tests/{check.name}" not in files:  # its question was removed
            check.unlink()


def handout(assignment: Assignment) -> dict[str, bytes]:
    """Make every file that students get, keyed by its path from their notebook."""
    master = assignment.master
    files, _ = otter_api.assign(master, assignment.name, _without_answers(master))
    files[assignment.handout.name] = _finish(json.loads(files[assignment.handout.name]))
    return files | {n: each for n, each in assignment.data.items() if n not in assignment.withheld}


def audit(assignment: Assignment, fresh: dict[str, bytes]) -> Iterator[str]:
    """Say what is wrong with the handout on disk, or with `fresh`, which `handout` has made."""
    folder = assignment.handout.parent
    for name, content in fresh.items():
        if not (folder / name).is_file() or (folder / name).read_bytes() != content:
            yield f"The handout's {name} is out of date. Run `autograder release`."
    present = {str(path.relative_to(folder)): path.read_bytes() for path in files_under(folder)}
    yield from _faults(assignment, present | fresh)


def _without_answers(master: Master) -> dict[int, str]:
    """Strip each code cell that has marks, and key the results by cell number."""
    assert master.solution
    stripped = {}
    for cell in master.solution.code:
        try:
            if solution_marks.has_marks(cell.source):
                stripped[cell.number] = solution_marks.strip(cell.source)
        except solution_marks.BadMark as error:
            raise UserError(f"{master.path}, cell {cell.number}, {error}") from None
    return stripped


def _faults(assignment: Assignment, files: dict[str, bytes]) -> Iterator[str]:
    master, name = assignment.master, assignment.handout.name
    assert master.solution
    yield from leaks(assignment, files)
    for question, cells in master.answer_cells.items():
        if all(c.kind == "code" and not solution_marks.has_marks(c.source) for c in cells):
            yield (
                f"Nothing is marked in the solution of `{question}` (cell {cells[0].number}), so "
                "students would get all of it. End each statement of it with `# SOLUTION`."
            )
    given = {source.strip() for source in master.solution.sources}  # may hold errors on purpose
    for cell in notebook.parse(name, files[name]).code:
        is_python = not cell.source.lstrip().startswith("%%")
        if is_python and cell.source.strip() not in given and parse_cell(cell.source) is None:
            yield (
                "Without its solution, this cell is not valid Python. Mark whole statements, and "
                f"leave a placeholder in every block:\n{cell.source}"
            )


def _finish(document: Any) -> bytes:
    for cell in document["cells"]:
        cell["source"] = re.sub(r'(otter\.Notebook\()"[^"]*",? ?', r"\1", "".join(cell["source"]))
        cell["metadata"].pop("lines_to_next_cell", None)
    return f"{nbformat.writes(nbformat.from_dict(otter_api.with_ids(document)))}\n".encode()
