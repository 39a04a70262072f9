"""Adds an assignment to a course, drafted from a solved notebook."""

import json
import os
import re
from pathlib import Path
from typing import Any

import jupytext
import nbformat
import yaml

from autograder import notebook
from autograder.course import config
from autograder.course.assignment import Course
from autograder.course.formats.otter import handout, master
from autograder.course.formats.otter.solution_marks import BadMark, has_marks
from autograder.drafting import render
from autograder.drafting.questions import Draft, draft_questions
from autograder.errors import UserError
from autograder.files import files_under, relative_name, write_whole

EXAMPLE = Path(__file__).with_name("example.txt")


def new_assignment(course: Course, name: str, solved: Path) -> Draft:
    """Write the master, its data, the hidden tests and the entry in grading.yml."""
    _check_name(course, name)
    document = _read(solved)
    cells = list(notebook.from_document(document).cells)
    text = "\n".join(cell.source for cell in cells if cell.kind == "code")
    nearby = _nearby_files(solved.parent, text)
    try:
        draft = draft_questions(cells, nearby)
    except BadMark as error:
        raise UserError(f"{solved}, {error}") from None
    folder, tests = course.root / "reference" / name, course.root / "tests" / "hidden" / name
    files = {Path(os.path.normpath(folder / path)): content for path, content in draft.data.items()}
    if taken := [path for path in files if path.exists() and path.read_bytes() != files[path]]:
        raise UserError(f"{taken[0]} exists already, and differs from the notebook's. Rename one.")
    written = render.master_document(document, draft.questions, list(draft.data))
    if solved.suffix.lower() == ".ipynb":
        files[folder / f"{name}.ipynb"] = nbformat.writes(written).encode()
    else:
        files[folder / f"{name}.py"] = jupytext.writes(written, fmt="py:percent").encode()
    module = re.sub(r"\W", "_", name)
    files[tests / f"test_{module}.py"] = render.hidden_tests(draft.questions).encode()
    for test in (test for question in draft.questions for test in question.tests):
        files |= {tests / "inputs" / f"{each}.pickle": test.inputs[each] for each in test.inputs}
    _check_name(course, name)  # again, since the notebook may have run for minutes
    settings = course.root / config.FILENAME
    files[settings] = _with_entry(settings, name, _title(cells))
    for path, content in files.items():
        write_whole(path, content)
    return draft


def _check_name(course: Course, name: str) -> None:
    if not re.match(config.NAME, name):
        raise UserError(f"{name!r} cannot name an assignment. Use letters, digits and underscores.")
    folders = [course.root / part / name for part in ("reference", "tests/hidden")]
    if taken := [folder for folder in folders if folder.exists()]:
        raise UserError(f"{taken[0]} exists already. Choose another name, or delete it first.")


def _read(path: Path) -> Any:
    try:
        if path.suffix.lower() == ".ipynb":
            notebook.from_document(document := master.document(path))
            document = nbformat.convert(nbformat.reader.reads(json.dumps(document)), 4)
        else:
            document = jupytext.reads(notebook.script_text(path.read_bytes()), fmt="py:percent")
    except notebook.NotANotebook as error:
        raise UserError(f"{path} {error}.") from None
    if any(re.search(r"(?im)^#\s+begin\s+question", cell.source) for cell in document.cells):
        raise UserError(f"{path} is an otter master already. Give it to `autograder grade`.")
    if not any(has_marks(cell.source) for cell in document.cells):
        raise UserError(
            f"Nothing in {path} is marked as an answer. End each statement of an answer with "
            "`# SOLUTION`, or put it between `# BEGIN SOLUTION` and `# END SOLUTION`."
        )
    return document


def _title(cells: list[notebook.Cell]) -> str:
    """The notebook's heading, if it begins with one."""
    first = next((cell.source for cell in cells if cell.kind == "markdown"), "")
    found = re.match(r"\s*# +(.+)", first)
    return found[1].strip() if found and not has_marks(found[0]) else ""


def _with_entry(path: Path, name: str, title: str) -> bytes:
    """Return grading.yml with the assignment added at the end of its list, and the rest kept."""
    text = path.read_bytes().decode(errors="surrogateescape")
    block = re.search(r"(?m)^assignments:[ \t]*(#.*)?\r?$((?:\n(?:[ #].*|\r?$))*)", text)
    before = yaml.safe_load(path.read_bytes())["assignments"] or {}
    if name in map(str, before):
        return path.read_bytes()
    if not block:
        raise UserError(f"Add `{name}:` under `assignments` in {path}, and run this again.")
    first = re.search(r"(?m)^( +)[^\s#]", block[2])
    indent = first[1] if first else "  "
    lines = [f"{indent}{name}:"]
    if title:
        lines.append(f"{indent * 2}title: {json.dumps(title, ensure_ascii=False)}")
    end = block.start() + len(re.sub(r"(\s*\n#.*)*\s*\Z", "", block[0]))
    newline = "\r\n" if "\r\n" in text else "\n"
    text = newline.join([text[:end], *lines]) + (text[end:] or newline)
    return text.encode(errors="surrogateescape")


def _nearby_files(folder: Path, code: str) -> dict[str, bytes]:
    """Read what the code may need, from the notebook's folder and those next to it."""
    above = re.findall(r"""['"](\.\./[^./'"][^/'"]*/[^'"]*)['"]""", code)
    names = [*handout.named_files(folder, code), *above]
    paths = [path for name in names for path in files_under(folder / name)]
    return {relative_name(path, folder): path.read_bytes() for path in paths}
