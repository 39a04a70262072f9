"""A course on disk, and the assignments in it."""

import contextlib
import os
from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder import notebook
from autograder.course import config, environment, support_files
from autograder.course.config import LimitSettings
from autograder.course.formats.nbgrader import source as nbgrader
from autograder.course.formats.nbgrader.settings import with_nbgraders
from autograder.course.formats.nbgrader.source import Source
from autograder.course.formats.otter import master
from autograder.course.master import Master
from autograder.course.support_files import SupportFiles
from autograder.errors import UserError
from autograder.files import files_under
from autograder.signature import AssignmentSignature

_PACKAGE = Path(__file__).resolve().parent.parent
BUNDLED = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
PARTS = config.FILENAME, "assignments", "reference", "tests/hidden"
_START = "Add one with `autograder new NAME`."


@dataclass(frozen=True)
class Assignment:
    root: Path
    name: str
    settings: config.Settings  # the whole course's
    limits: LimitSettings
    master: Master
    data: dict[str, bytes]  # by its path from the student's notebook
    signature: AssignmentSignature
    withheld: frozenset[str] = frozenset()  # the paths in `data` that students are not given
    knows_withheld: bool = True  # an autograder.zip does not say which of its files students have
    editable: frozenset[str] = frozenset()  # the paths in `data` that a student's own file replaces
    solution_files: dict[str, bytes] = field(default_factory=dict)  # what the solution hands in
    python: Path | None = None  # that its notebooks and tests run in, if one was chosen

    @classmethod
    def build(
        cls,
        root: Path,
        settings: config.Settings,
        master: Master,
        files: SupportFiles,
        signature: AssignmentSignature,
    ) -> "Assignment":
        """Put together the assignment that `signature` names."""
        name = signature.name
        signature = replace(
            signature,
            has_editable_files=bool(files.editable or files.solved),
            has_manual_questions=any(each.get("manual") for each in master.questions.values()),
        )
        return cls(
            root,
            name,
            settings,
            settings.assignments[name].limits.over(settings.limits),
            master,
            files.data,
            signature,
            files.withheld,
            editable=files.editable,
            solution_files=files.solved,
            python=environment.python_for(root, settings, name, master),
        )

    def with_python(self, python: Path | None) -> "Assignment":
        """Apply `--python`, if it was given."""
        return replace(self, python=environment.executable(python)) if python else self

    @classmethod
    def of_source(
        cls, root: Path, settings: config.Settings, source: Source, name: str
    ) -> "Assignment":
        """Put together an nbgrader assignment."""
        assert source.layout
        is_in_course = source.path.parent == root / "reference" / name
        files = nbgrader.support_files(source, is_in_course=is_in_course)
        handout = source.layout.handout.sources
        signature = AssignmentSignature(name, source.answers, handout=handout, layout=source.layout)
        return cls.build(root, with_nbgraders(settings, name, source), source, files, signature)

    @property
    def options(self) -> config.AssignmentSettings:
        """This assignment's section of grading.yml."""
        return self.settings.assignments[self.name]

    @property
    def title(self) -> str:
        return self.options.title or self.name

    @property
    def tests(self) -> Path:
        return self.root / "tests" / "hidden" / self.name

    @property
    def handout(self) -> Path:
        """The students' notebook, or the first of them."""
        usual = _handout(self.root, self.name)
        return usual.with_name(self.master.path.name) if self.master.layout else usual

    @property
    def results(self) -> Path:
        """Where reports and exports go unless `--out` says otherwise."""
        return self.root / "results" / self.name

    @property
    def is_in_course(self) -> bool:
        """Whether it is part of a course, and was not given by its path."""
        return self.master.path.parent == self.root / "reference" / self.name

    @property
    def is_released(self) -> bool:
        return self.handout.exists() or not self.is_in_course

    @property
    def sources(self) -> list[Path]:
        """The files that its grades depend on, apart from `data`."""
        folder = self.master.path.parent
        solved = [Path(os.path.normpath(folder / name)) for name in self.solution_files]
        solved += self.master.read_from
        if not self.is_in_course:
            config_file = folder / str(self.master.config.get("config_file"))
            beside = filter(Path.is_file, [config_file, *sorted(folder.glob("tests/*.py"))])
            return [self.master.path, *beside, *files_under(self.tests), *solved]
        others = {path.name for path in self.root.glob("reference/*")} - {self.name}
        return [*files_under(folder), *files_under(self.tests.parent, others), *solved]

    @property
    def secrets(self) -> list[Path]:
        """The paths that student code must not read. Each is listed, as any may be a symlink."""
        parts = [self.root / part for part in PARTS]
        own = [self.master.path, self.master.path.parent, self.master.home or self.root]
        return [self.root, *parts, self.tests, *own, BUNDLED]


@dataclass(frozen=True)
class Course:
    root: Path
    settings: config.Settings

    @classmethod
    def find(cls, start: Path) -> "Course":
        """Load the course whose grading.yml is in `start` or the nearest folder above it."""
        if root := course_root(start):
            return cls(root, config.load(root / config.FILENAME))
        raise UserError(
            f"There is no {config.FILENAME} in {start} or above it. "
            "Go to your course's folder, or start a course with `autograder init DIR`."
        )

    @property
    def names(self) -> list[str]:
        return list(self.settings.assignments)

    def assignments(self, name: str | None) -> list[Assignment]:
        """The assignment called `name`, or all of them if it is None."""
        if not self.names:
            raise UserError(f"This course has no assignments yet. {_START}")
        return [self.assignment(each) for each in ([name] if name else self.names)]

    def assignment(self, name: str) -> Assignment:
        if name not in self.names:
            advice = config.suggest(name, self.names) if self.names else _START
            raise UserError(f"{config.FILENAME} has no assignment `{name}`. {advice}")
        if nbgrader.is_source(folder := self.root / "reference" / name):
            return Assignment.of_source(self.root, self.settings, nbgrader.read(folder), name)
        solution = master.read(self._master_path(name))
        files, signature = support_files.of_notebook(solution), self._signature(name, solution)
        return Assignment.build(self.root, self.settings, solution, files, signature)

    def _signature(self, name: str, solution: Master) -> AssignmentSignature:
        others, blank = {}, notebook.Notebook(())
        for other in self.names:
            with contextlib.suppress(UserError):  # another assignment may be unfinished
                if other != name:
                    others[other] = master.read(self._master_path(other)).answers
        with contextlib.suppress(OSError, notebook.NotANotebook):  # it may not be released yet
            blank = notebook.parse(".ipynb", _handout(self.root, name).read_bytes())
        label = solution.config.get("name", name)
        return AssignmentSignature(name, solution.answers, label, blank.sources, others)

    def _master_path(self, name: str) -> Path:
        stem = Path("reference", name, name)
        paths = [self.root / f"{stem}{suffix}" for suffix in notebook.SUFFIXES]
        found = [path for path in paths if path.is_file()]
        if not found:
            raise UserError(f"`{name}` has no solution. Write it as {stem}.py or {stem}.ipynb.")
        if len(found) > 1:
            raise UserError(f"`{name}` has two solutions, {stem}.py and {stem}.ipynb. Keep one.")
        return found[0]


def course_root(start: Path) -> Path | None:
    """The nearest folder, from `start` upwards, that has a grading.yml."""
    folders = start.resolve(), *start.resolve().parents
    return next((each for each in folders if (each / config.FILENAME).is_file()), None)


def _handout(root: Path, name: str) -> Path:
    return root / "assignments" / name / f"{name}.ipynb"
