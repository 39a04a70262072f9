"""Every call into otter-grader. Most are not its documented API, so they have contract tests."""

import contextlib
import io
import json
import os
import re
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest import mock

import yaml

from autograder.course.formats.otter.master import document as read_document
from autograder.course.formats.otter.solution_marks import has_marks
from autograder.course.master import Master
from autograder.errors import UserError
from autograder.files import files_under, relative_name, write_whole
from autograder.results import TestSpec

KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
_POINT_VALUE = "otter.assign.tests_manager.AssignmentTestsManager.determine_question_point_value"
_RETIRED = "variables", "exclude_conda_defaults"  # settings of otter 4 to 6 that change no score
_UNSUPPORTED = {
    "plugins": "Running plugins",
    "lang": "Grading R",
    "grade_from_log": "Grading from the log",
}


@dataclass(frozen=True)
class OtterCase:
    test: TestSpec
    check: str  # what `grader.check` calls it: its file's name, which may not be its question's
    body: str | Callable[..., object]  # a doctest, or a function that raises if it fails
    success_message: str
    failure_message: str
    file: str | bytes = ""  # the text of the test file, if the body is a function


def assign(
    master: Master, name: str, edits: dict[int, str], points: Mapping[str, float]
) -> tuple[dict[str, bytes], dict[str, bytes]]:
    """Run `otter assign`. Return the students' files, without data, and the full test files.

    `edits` gives new sources for some of the master's cells, by cell number. `points` gives
    the figures that `show_question_points` shows, by question.
    """
    with (
        warnings.catch_warnings(action="ignore"),  # of otter's dependencies, as they are imported
        tempfile.TemporaryDirectory() as temporary,
        mock.patch("tempfile.tempdir", temporary),  # otter leaves a copy of the tests there
        contextlib.redirect_stdout(io.StringIO()),
    ):
        import otter.assign

        source, result = Path(temporary, f"{name}.ipynb"), Path(temporary, "result")
        try:
            source.write_text(json.dumps(_self_contained(master, name, edits)), encoding="utf-8")
            with mock.patch(_POINT_VALUE, lambda _, question: points.get(question.name, 0)):
                otter.assign.main(str(source), str(result), no_pdfs=True, no_run_tests=True)
        except Exception as error:
            raise UserError(f"otter cannot use {master.path}: {error}") from error
        return _contents(result / "student"), _contents(result / "autograder" / "tests")


def cases(master: Master, data: dict[str, bytes]) -> list[OtterCase]:
    """List every test case in question order, with its points resolved by otter's rules."""
    settings = master.grading
    for key, what in _UNSUPPORTED.items():
        if settings.get(key) not in (None, False, [], "python"):
            raise UserError(
                f"{master.path} sets `{key}`. {what} is not supported, and leaving it out could "
                "change scores. Remove the setting, or grade this assignment with otter."
            )
    tests = _extracted_tests(master) if master.tests is None else master.tests
    flat = []
    with _in_folder_with(data if tests else {}):
        for name, content in tests.items():
            try:
                flat += _read_test_file(name, content)
            except Exception as error:
                why = f"otter cannot read the test {name}: {error!r}"
                raise UserError(f"{master.path}: {why}") from error
    files = {case.test.question: case.check for case in flat}
    if twin := next((case for case in flat if case.check != files[case.test.question]), None):
        raise UserError(
            f"{master.path}: the tests {twin.check}.py and {files[twin.test.question]}.py are both "
            f"named `{twin.test.question}`. Change the `name` in one of them."
        )
    names = [*master.questions, *sorted(files, key=_natural_order)]
    order = {question: place for place, question in enumerate(dict.fromkeys(names))}
    return sorted(flat, key=lambda case: order[case.test.question])


def _extracted_tests(master: Master) -> dict[str, bytes]:
    """otter is given no marked code, since it refuses some of the marks that we read."""
    assert master.solution
    blanked = {cell.number: "..." for cell in master.solution.code if has_marks(cell.source)}
    return assign(master, master.path.stem, blanked, {})[1]


def _natural_order(name: str) -> list[str | int]:
    """A sort key that puts q2 before q10."""
    return [int(part) if n % 2 else part for n, part in enumerate(re.split(r"(\d+)", name))]


@contextlib.contextmanager
def _in_folder_with(data: dict[str, bytes]) -> Iterator[None]:
    """Work in a temporary folder that holds `data`, which a test file may read as it loads."""
    with tempfile.TemporaryDirectory() as temporary:
        (folder := Path(temporary, "notebook")).mkdir()
        for name, content in data.items():
            write_whole(folder / name, content)
        with contextlib.chdir(folder), mock.patch("sys.path", [*sys.path, str(folder)]):
            yield


def _read_test_file(name: str, content: bytes | str | dict[str, Any]) -> list[OtterCase]:
    from otter.test_files import ExceptionTestFile, OKTestFile

    if isinstance(content, dict):
        file = OKTestFile.from_spec(content)
    else:
        exec(compile(content, name, "exec"), names := dict[str, Any]())
        if names.get("OK_FORMAT", isinstance(names.get("test"), dict)):  # older files do not say
            file = OKTestFile.from_spec(names["test"])
        else:
            file = ExceptionTestFile.from_string(content, name)
    return [
        OtterCase(
            TestSpec(
                f"{name}::{number}",
                str(file.name),
                _title(case, str(file.name), number),
                case.points,
                bool(file.all_or_nothing),
                bool(case.hidden),
            ),
            name.removesuffix(".py"),
            getattr(case.body, "test_func", case.body),
            case.success_message or "",
            case.failure_message or "",
            "" if isinstance(content, dict) else content,
        )
        for number, case in enumerate(file.test_cases, 1)
    ]


def _title(case: Any, question: str, number: int) -> str:
    """otter calls a case with no name "q1 - 2". A public one's function may say more."""
    title: str = case.name
    if title == f"{question} - {number}":
        function = (
            "" if case.hidden else getattr(getattr(case.body, "test_func", None), "__name__", "")
        )
        words = function.removeprefix("test").replace("_", " ").strip()
        title = words.capitalize() if " " in words else f"Check {number} of `{question}`"
    return f"{title} (hidden)" if case.hidden else title


def _self_contained(master: Master, name: str, edits: dict[int, str]) -> Any:
    """Copy the master, with settings that make otter read no other file and build no zip."""
    import nbformat
    from otter.assign.blocks import extract_all_fenced_otter_cells, is_assignment_config_cell

    document = nbformat.v4.rwbase.rejoin_lines(nbformat.from_dict(read_document(master.path)))
    for number, source in edits.items():
        document.cells[number - 1].source = source
    config: dict[str, Any] = master.config | {
        "name": master.config.get("name", name),
        # Checks in the notebook's metadata are found by its file name, which students change.
        "tests": (master.config.get("tests") or {}) | {"files": True},
        "generate": {"seed": master.grading.get("seed")},
        **{key: [] for key in ("files", "autograder_files", "student_files", "plugins")},
        **dict.fromkeys(("requirements", "environment", "config_file", "python_version")),
        "save_environment": False,
        "suppress_no_tests_warning": True,  # they may all be pytest's
    }
    config = {key: value for key, value in config.items() if key not in _RETIRED}
    cells = extract_all_fenced_otter_cells(document.cells)
    document.cells = [
        nbformat.v4.new_raw_cell("# ASSIGNMENT CONFIG\n" + yaml.safe_dump(config)),
        *(cell for cell in cells if not (cell.source and is_assignment_config_cell(cell))),
    ]
    document.metadata = {"kernelspec": KERNEL | document.metadata.get("kernelspec", {})}
    return with_ids(document)


def with_ids(document: Any) -> Any:
    """Give the cells numbered ids, so that an unchanged solution gives an unchanged handout."""
    document["nbformat_minor"] = 5
    for number, cell in enumerate(document["cells"], 1):
        cell["id"] = f"cell-{number}"
    return document


def _contents(folder: Path) -> dict[str, bytes]:
    """Read the text that otter wrote, with the same line endings on every system."""
    return {
        relative_name(path, folder): path.read_bytes().replace(os.linesep.encode(), b"\n")
        for path in files_under(folder)
    }
