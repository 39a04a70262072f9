"""Reads nbgrader_config.py: the settings that are honoured, and those that must be refused."""

import builtins
import contextlib
import io
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from autograder.errors import UserError

FILENAME = "nbgrader_config.py"

T = TypeVar("T")

_STRUCTURE = "{nbgrader_step}/{student_id}/{assignment_id}"
_IGNORED = [".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback"]
_CODE_STUB = "# YOUR CODE HERE\nraise NotImplementedError()"
# Sections that set the same things: an older name, or a class that the first derives from.
_ALSO = {
    "CourseDirectory": ("NbGrader", "NbGraderConfig"),
    "Exchange": ("TransferApp",),
    "Execute": ("ExecutePreprocessor", "NotebookClient"),
    "Autograde": ("AutogradeApp", "BaseConverter"),
    "GenerateAssignment": ("Assign", "AssignApp", "BaseConverter"),
}
_HOOKS = "preprocessors", "exporter_class", "pre_convert_hook", "post_convert_hook"
_STEPS = (
    *("AssignLatePenalties", "ClearHiddenTests", "ClearSolutions", "Execute"),
    *("InstantiateTests", "OverwriteCells", "SaveAutoGrades"),
)
# Each could change scores in a way that is not followed here, unless it has one of these values.
_UNSUPPORTED: dict[str, tuple[object, ...]] = {
    **{f"{app}.{hook}": () for app in ("Autograde", "GenerateAssignment") for hook in _HOOKS},
    **{f"{step}.enabled": (True,) for step in _STEPS},
    "Autograde.sanitize_preprocessors": (),
    "Autograde.autograde_preprocessors": (),
    "AssignLatePenalties.plugin_class": ("nbgrader.plugins.LateSubmissionPlugin",),
    "CourseDirectory.notebook_id": ("*",),
    "Execute.allow_errors": (True,),
    "Execute.extra_arguments": ([],),
    "Execute.skip_cells_with_tag": ("skip-execution",),
    "Execute.timeout_func": (),
    "InstantiateTests.sanitizers": (),
}


@dataclass(frozen=True)
class Delimiters:
    begin: str
    end: str


@dataclass(frozen=True)
class Config:
    root: Path  # the course's folder
    files: tuple[Path, ...]  # that these settings were read from
    structure: str
    submitted: str
    database: Path
    excluded_students: frozenset[str]
    ignore: tuple[str, ...]
    include: tuple[str, ...]  # the files that students get; grading has the others too
    editable: tuple[str, ...]  # the assignment's files for which a student's own is used
    header: Path | None
    footer: Path | None
    solution: Delimiters
    hidden: Delimiters
    mark_scheme: Delimiters
    code_stub: str
    text_stub: str
    autotest: str
    hashed: str
    autotest_file: str
    timeout: float | None
    timezone: str
    late_is_zero: bool


def load(folder: Path) -> Config:
    """Read the settings for the assignment in `folder`, which may be nbgrader's defaults."""
    from jupyter_core.paths import jupyter_config_path

    own = next((each for each in folder.parents if (each / FILENAME).is_file()), None)
    homes = [*map(Path, reversed(jupyter_config_path())), *filter(None, [own])]
    settings = _Settings([home / FILENAME for home in homes if (home / FILENAME).is_file()])
    settings.refuse_unsupported()
    get = settings.get
    root = Path(own or folder.parent.parent, get("CourseDirectory.root", "")).resolve()
    if not folder.is_relative_to(root):  # the course has been copied from another machine
        root = own or folder.parent.parent
    if folder.parent.name == get("CourseDirectory.release_directory", "release"):
        source = Path(get("CourseDirectory.source_directory", "source"), folder.name)
        raise UserError(f"{folder} is the students' copy, with no hidden tests. Give {source}.")
    header, footer = get("IncludeHeaderFooter.header", ""), get("IncludeHeaderFooter.footer", "")
    timeout = settings.value("Execute.timeout", 30)
    stub = settings.value("ClearSolutions.code_stub", {})
    excluded = get("CourseDirectory.student_id_exclude", "").split(",")
    return Config(
        root=root,
        files=tuple(settings.files),
        structure=get("CourseDirectory.directory_structure", _STRUCTURE),
        submitted=Path(get("CourseDirectory.submitted_directory", "submitted")).name,
        database=_database(root, get("CourseDirectory.db_url", "")),
        excluded_students=frozenset(map(str.strip, excluded)),
        ignore=tuple(get("CourseDirectory.ignore", _IGNORED)),
        include=tuple(get("CourseDirectory.include", ["*"])),
        editable=tuple(get("Autograde.exclude_overwriting", dict[str, Any]()).get(folder.name, ())),
        header=root / header if header else None,
        footer=root / footer if footer else None,
        solution=settings.delimiters("ClearSolutions", "solution", "SOLUTION"),
        hidden=settings.delimiters("ClearHiddenTests", "test", "HIDDEN TESTS"),
        mark_scheme=settings.delimiters("ClearMarkScheme", "mark_scheme", "MARK SCHEME"),
        code_stub=str(stub.get("python", _CODE_STUB) if isinstance(stub, dict) else stub),
        text_stub=get("ClearSolutions.text_stub", "YOUR ANSWER HERE"),
        autotest=get("InstantiateTests.autotest_delimiter", "AUTOTEST"),
        hashed=get("InstantiateTests.hashed_delimiter", "HASHED"),
        autotest_file=get("InstantiateTests.autotest_filename", "autotests.yml"),
        timeout=timeout if isinstance(timeout, int | float) and timeout > 0 else None,
        timezone=get("Exchange.timezone", "UTC"),
        late_is_zero=get("LateSubmissionPlugin.penalty_method", "none") == "zero",
    )


def _database(root: Path, url: str) -> Path:
    if url and not url.startswith("sqlite:///"):
        raise UserError(
            f"{FILENAME} sets `CourseDirectory.db_url` to a database that is not SQLite, so its "
            "due dates and marks cannot be read. Copy it to gradebook.db, and remove the setting."
        )
    path = root / (url.removeprefix("sqlite:///") or "gradebook.db")
    return path if path.exists() else root / path.name


class _Settings:
    """What some files set. A later file overrides an earlier."""

    def __init__(self, files: list[Path]) -> None:
        self.files = files
        self._sections: Any = {}
        if files:
            from traitlets.config import Config as Sections

            self._sections = Sections()
        for path in files:
            _execute(path, self._sections)

    def value(self, name: str, default: object) -> object:
        section, key = name.split(".")
        for each in (section, *_ALSO.get(section, ())):
            if key in (found := self._sections.get(each, {})):
                is_lazy = hasattr(type(found[key]), "get_value")  # as after `ignore.append(...)`
                return found[key].get_value(default) if is_lazy else found[key]
        return default

    def get(self, name: str, default: T) -> T:
        value = self.value(name, default)
        value = str(value) if isinstance(value, Path) else value
        value = list(value) if isinstance(value, tuple | set) else value
        if not isinstance(value, type(default)):
            kind = type(default).__name__
            raise UserError(f"{FILENAME}, `{name}`: {value!r} will not do. It must be a {kind}.")
        return value

    def delimiters(self, section: str, region: str, words: str) -> Delimiters:
        return Delimiters(
            self.get(f"{section}.begin_{region}_delimeter", f"BEGIN {words}"),
            self.get(f"{section}.end_{region}_delimeter", f"END {words}"),
        )

    def refuse_unsupported(self) -> None:
        for name, harmless in _UNSUPPORTED.items():
            section, key = name.split(".")
            for each in (section, *_ALSO.get(section, ())):
                found = self._sections.get(each, {})
                if key in found and found[key] not in (None, *harmless):
                    raise UserError(
                        f"{FILENAME} sets `{each}.{key}`. That is not supported, and leaving it "
                        "out could change scores. Remove the setting, or grade with nbgrader."
                    )


def _execute(path: Path, sections: object) -> None:
    """Run the instructor's file. Whatever it imports from nbgrader is a mock."""
    from unittest import mock  # slow to import

    def importing(name: str, *arguments: Any, **keywords: Any) -> object:
        is_nbgraders = name.partition(".")[0] == "nbgrader"
        return mock.MagicMock() if is_nbgraders else __import__(name, *arguments, **keywords)

    names = {
        "__builtins__": vars(builtins) | {"__import__": importing},
        "__file__": str(path),
        "c": sections,
        "get_config": lambda: sections,
        "load_subconfig": lambda name: _execute(path.parent / name, sections),
    }
    with (
        contextlib.chdir(path.parent),
        contextlib.redirect_stdout(io.StringIO()),
        mock.patch("sys.path", [*sys.path, str(path.parent)]),
    ):
        try:
            exec(compile(path.read_bytes(), path, "exec"), names)
        except Exception as error:
            raise UserError(f"{path} cannot be run: {type(error).__name__}: {error}") from None
