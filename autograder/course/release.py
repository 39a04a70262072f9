"""The students' copy of an assignment, made from the solution by `otter assign`."""

import contextlib
import io
import json
import re
import tempfile
from pathlib import Path
from typing import Any

import yaml

from autograder import notebook
from autograder.course import master
from autograder.course.layout import Assignment
from autograder.errors import UserError
from autograder.files import files_under, write_whole

_KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


def release(assignment: Assignment) -> None:
    folder = assignment.handout.parent
    files = handout(assignment)
    for name, content in files.items():
        write_whole(folder / name, content)
    for check in folder.glob("tests/*.py"):
        if f"tests/{check.name}" not in files:  # of a question that is gone
            check.unlink()


def handout(assignment: Assignment) -> dict[str, bytes]:
    """Every file that students get, by its path from their notebook."""
    import otter.assign

    with tempfile.TemporaryDirectory() as temporary:
        source, result = Path(temporary, assignment.handout.name), Path(temporary, "result")
        source.write_text(json.dumps(_master_for_otter(assignment)), encoding="utf-8")
        try:
            with contextlib.redirect_stdout(io.StringIO()):
                otter.assign.main(str(source), str(result), no_pdfs=True, no_run_tests=True)
        except Exception as error:
            raise UserError(f"otter cannot use {assignment.master.path}: {error}") from error
        made = result / "student"
        files = {str(path.relative_to(made)): path.read_bytes() for path in files_under(made)}
    files[source.name] = _finish(json.loads(files[source.name]))
    return files | {name: path.read_bytes() for name, path in assignment.data.items()}


def _master_for_otter(assignment: Assignment) -> Any:
    path, config = assignment.master.path, assignment.master.config
    content = path.read_bytes()
    document = notebook.parse_document(path.name, content)
    cells = zip(document["cells"], notebook.parse(path.name, content).cells, strict=True)
    document["cells"] = [raw for raw, cell in cells if master.marker(cell) != "assignment config"]
    ours = {
        "name": config.get("name", assignment.name),
        # Checks in the notebook's metadata are found by its file name, which students change.
        "tests": config.get("tests", {}) | {"files": True},
        "generate": False,
        **{key: [] for key in ("files", "autograder_files")},  # otter cannot reach ../data
        **dict.fromkeys(("requirements", "environment")),
    }
    settings = "# ASSIGNMENT CONFIG\n" + yaml.safe_dump(config | ours)
    document["cells"].insert(0, {"cell_type": "raw", "metadata": {}, "source": settings})
    document["metadata"] = {"kernelspec": document["metadata"].get("kernelspec", _KERNEL)}
    return _with_ids(document)


def _finish(document: Any) -> bytes:
    import nbformat

    for cell in document["cells"]:
        cell["source"] = re.sub(r'(otter\.Notebook\()"[^"]*",? ?', r"\1", "".join(cell["source"]))
        cell["metadata"].pop("lines_to_next_cell", None)
    text: str = nbformat.writes(nbformat.from_dict(_with_ids(document)))
    return f"{text}\n".encode()


def _with_ids(document: Any) -> Any:
    """Numbered rather than random, so that an unchanged solution gives an unchanged handout."""
    document["nbformat_minor"] = 5
    for number, cell in enumerate(document["cells"], 1):
        cell["id"] = f"cell-{number}"
    return document
