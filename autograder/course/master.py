"""An assignment as its author wrote it, whatever the format: questions, solution and tests."""

import ast
import contextlib
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autograder.course.cell_code import imported_by
from autograder.errors import UserError
from autograder.files import files_under, relative_name
from autograder.layout import Layout
from autograder.locator import QuestionLocator
from autograder.notebook import Cell, Notebook

# What tests that use a teaching library say. They seldom import it, since the notebook has.
_SIGNS = {
    "babypandas": re.compile(r"\bbpd\."),
    "datascience": re.compile(r"\bmake_array\(|\.num_(rows|columns)\b"),
}
_IMPORT = re.compile(r"^[ \t]*((?:import|from) (?:[^(\n]*\([^)]*\)|.*))", re.MULTILINE)


@dataclass(frozen=True)
class Master:
    """The questions, solution and tests. A handout or an autograder.zip has no solution."""

    path: Path
    config: dict[str, Any]  # as in `# ASSIGNMENT CONFIG`
    answers: frozenset[str]  # the questions' names, and the names that their solutions define
    imports: dict[str, str]  # from a name that the solution imports to what it stands for
    solution: Notebook | None = None  # without the cells that hold otter's tests
    questions: dict[str, dict[str, Any]] = field(default_factory=dict)  # each one's settings
    tests: dict[str, Any] | None = None  # otter's test files; None if still in the notebook
    locator: QuestionLocator = field(default_factory=QuestionLocator)
    answer_cells: dict[str, list[Cell]] = field(default_factory=dict)  # each solution block's
    layout: Layout | None = None  # if its tests are cells of the handout, as nbgrader's are
    read_from: tuple[Path, ...] = ()  # the files that it was read from, if `path` is not all
    home: Path | None = None  # the folder of its course, if that is nbgrader's

    @property
    def libraries(self) -> list[str]:
        """The modules that students and otter's tests are likely to import."""
        tests = [
            t.decode(errors="replace") for t in (self.tests or {}).values() if type(t) is bytes
        ]
        names = [*self.imports.values(), *imports_in(tests).values()]
        names = [name for name in names if name.partition(".")[0] != "otter"]
        return [*names, *self.teaching_libraries, *self.config.get("libraries", ())]

    @property
    def teaching_libraries(self) -> list[str]:
        return [name for name, sign in _SIGNS.items() if sign.search(str(self.tests))]

    @property
    def grading(self) -> dict[str, Any]:
        """The grading settings that otter would write to otter_config.json."""
        generate, seed = self.config.get("generate"), self.config.get("seed") or {}
        settings = dict(generate) if isinstance(generate, dict) else {}
        if seed.get("variable"):
            settings |= {"seed_variable": seed["variable"], "seed": seed.get("autograder_value")}
        return settings | (
            {"plugins": self.config["plugins"]} if self.config.get("plugins") else {}
        )


def imports_in(sources: Iterable[str]) -> dict[str, str]:
    """Like `imported_by`, for code that need not be valid Python as a whole."""
    statements = []
    for line in (line for source in sources for line in _IMPORT.findall(source)):
        with contextlib.suppress(SyntaxError):  # prose in a docstring
            statements.append(ast.parse(line).body[0])
    return imported_by(statements)


def read_files(solution: Master, *keys: str) -> dict[str, bytes]:
    """Read the files that the config lists under `keys`, keyed by path from the notebook."""
    folder = solution.path.parent
    found: list[Path] = []
    for key, entry in [(k, e) for k in keys for e in solution.config.get(k) or ()]:
        path = Path(os.path.normpath(folder / str(entry)))
        is_data = path.is_relative_to(folder.parent) and not solution.path.is_relative_to(path)
        if key == "student_files" and not path.exists():  # the solution writes it as it runs
            continue
        if not path.exists() or not is_data:
            raise UserError(
                f"{solution.path} lists `{entry}` under `{key}`. That must be data beside the "
                "notebook, or in a folder next to the notebook's, such as ../data."
            )
        found += files_under(path)
    return {relative_name(path, folder): path.read_bytes() for path in found}
