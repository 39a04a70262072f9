"""The students' copy of an assignment: the solution's notebook, less its answers."""

import json
import re
import shlex
from collections.abc import Iterator
from typing import Any

import nbformat

from autograder import notebook
from autograder.course.assignment import Assignment
from autograder.course.cell_code import parse_cell
from autograder.course.formats.nbgrader import handout as nbgrader_handout
from autograder.course.formats.nbgrader.source import Source
from autograder.course.formats.otter import api as otter_api
from autograder.course.formats.otter import solution_marks
from autograder.course.formats.otter.unwritten import guarded
from autograder.course.leaks import leaks
from autograder.course.master import Master
from autograder.course.requirements import to_install
from autograder.errors import UserError
from autograder.files import files_under, relative_name, write_whole
from autograder.results import PointScheme


def release(assignment: Assignment, scheme: PointScheme | None = None) -> None:
    """Write the handout, unless it would give an answer away or hold code that cannot compile."""
    folder = assignment.handout.parent
    files = handout(assignment, scheme)
    if faults := list(_faults(assignment, files)):
        raise UserError("\n".join([f"`{assignment.name}` was not released.", *faults]))
    for name, content in files.items():
        write_whole(folder / name, content)
    for check in folder.glob("tests/*.py"):
        if f"tests/{check.name}" not in files:  # its question was removed
            check.unlink()


def handout(assignment: Assignment, scheme: PointScheme | None = None) -> dict[str, bytes]:
    """Make every file that students get, keyed by its path from their notebook.

    `scheme` is needed if the solution sets `show_question_points`, or has `AUTOTEST` lines.
    """
    master, name = assignment.master, assignment.handout.name
    given = {n: each for n, each in assignment.data.items() if n not in assignment.withheld}
    if isinstance(master, Source):
        notebooks = nbgrader_handout.notebooks(master, dict(scheme.autotests if scheme else ()))
        return given | assignment.solution_files | notebooks
    files, _ = otter_api.assign(master, assignment.name, _without_answers(master), _points(scheme))
    for question, cells in master.answer_cells.items():
        if (check := f"tests/{question}.py") in files:
            files[check] = guarded(files[check], question, cells)
    tests = [content for path, content in files.items() if path.endswith(".py")]
    files[name] = _finish(json.loads(files[name]), to_install(master, assignment.data, tests))
    return files | given


def audit(assignment: Assignment, fresh: dict[str, bytes]) -> Iterator[str]:
    """Say what is wrong with the handout on disk, or with `fresh`, which `handout` has made."""
    folder = assignment.handout.parent
    for name, content in fresh.items():
        if not (folder / name).is_file() or (folder / name).read_bytes() != content:
            yield f"The handout's {name} is out of date. Run `autograder release`."
    present = {relative_name(path, folder): path.read_bytes() for path in files_under(folder)}
    yield from _faults(assignment, present | fresh)


def _points(scheme: PointScheme | None) -> dict[str, float]:
    if not scheme:
        return {}
    by_hand = {each.question: each.points for each in scheme.manual}
    points = {q: scheme.maximum(q) + by_hand.get(q, 0) for q in scheme.all_questions}
    return {q: int(each) if each == int(each) else each for q, each in points.items()}  # 2, not 2.0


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


def _finish(document: Any, packages: list[str]) -> bytes:
    first_line = f"# To install what this notebook needs: pip install {shlex.join(packages)}"
    for cell in document["cells"]:
        cell["source"] = re.sub(r'(otter\.Notebook\()"[^"]*",? ?', r"\1", "".join(cell["source"]))
        cell["source"] = cell["source"].replace("# Initialize Otter", first_line)
        cell["metadata"].pop("lines_to_next_cell", None)
    return f"{nbformat.writes(nbformat.from_dict(otter_api.with_ids(document)))}\n".encode()
