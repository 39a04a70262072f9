"""Gathers what is compared: the attempt that counts for each student, and the handout."""

import contextlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import PurePosixPath

from autograder import notebook
from autograder.course.assignment import Assignment
from autograder.course.formats.otter import solution_marks
from autograder.gradebook.class_grades import ClassGrades
from autograder.gradebook.grade import Grade
from autograder.notebook import Cell
from autograder.results import Result
from autograder.similarity.fingerprints import Fingerprint, Kind, fingerprints, hashes
from autograder.submissions.archives import is_public_check
from autograder.submissions.selection import Submission, digest


@dataclass(frozen=True)
class Text:
    """A cell, or a module that came with the notebook."""

    place: str
    source: str
    is_code: bool

    def hashes(self) -> list[tuple[Kind, int]]:
        return hashes(self.source, is_code=self.is_code)

    def fingerprints(self) -> list[Fingerprint]:
        return fingerprints(self.source, is_code=self.is_code)


@dataclass(frozen=True)
class Work:
    student: str
    texts: tuple[Text, ...]
    digest: str  # of the notebook's file and its modules
    wrong_values: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # by question
    teams: frozenset[object] = frozenset()  # two who have one in common are teammates
    term: str = ""  # the name of an earlier one

    @classmethod
    def of(cls, student: str, submission: Submission) -> "Work":
        modules = _modules(submission.files)
        texts = (*map(_text, submission.notebook.cells), *_module_texts(modules))
        return cls(student, texts, digest({**modules, "": submission.saved}))

    @property
    def label(self) -> str:
        return f"{self.student} ({self.term})" if self.term else self.student

    def wrong_value_hashes(self) -> dict[int, str]:
        """Return the question that each stands for."""
        return {hash((Kind.WRONG_VALUES, *each)): each[0] for each in self.wrong_values.items()}


class Handout:
    """The fingerprints of what students were given, which say nothing about any of them."""

    def __init__(self, texts: Iterable[Text]) -> None:
        self._given = {each for text in texts for each in text.hashes()}
        self._own = lru_cache(2000)(self._own_hashes)  # most cells are in every notebook

    def subtract_from(self, text: Text) -> list[tuple[Kind, int]]:
        """Return the kind and hash of each fingerprint that is the student's own."""
        return self._own(replace(text, place=""))

    def _own_hashes(self, text: Text) -> list[tuple[Kind, int]]:
        return [each for each in text.hashes() if each not in self._given]


def class_works(graded: ClassGrades) -> Iterator[Work]:
    """Yield the work of everyone whose notebook can be read."""
    for student, grade in graded.grades.items():
        submission = graded.reader.submission(grade.attempt.submission)
        if submission.notebook.cells:
            wrong = _wrong_values(grade.result) if grade.result else {}
            yield replace(Work.of(student, submission), wrong_values=wrong, teams=teams_of(grade))


def teams_of(grade: Grade) -> frozenset[object]:
    """Return what this student has in common with a teammate, and with nobody else.

    Canvas's server and Gradescope give each member their own copy of one upload.
    """
    source = grade.attempt.source
    upload = {"canvas": source.serial, "gradescope": source.time}.get(source.lms)
    return frozenset([*grade.senders, *([(source.lms, upload)] if upload else [])])


def handout_texts(assignment: Assignment) -> list[Text]:
    """Return all that is known to have been given to students."""
    master = assignment.master
    cells = list(_without_answers(assignment))
    paths = [assignment.handout] if master.solution else [master.path]  # which may be a handout
    for path in paths:
        with contextlib.suppress(OSError, notebook.NotANotebook):  # unreleased, or otter's zip
            cells += notebook.parse(path.name, path.read_bytes()).cells
    given = {
        name: each for name, each in assignment.data.items() if name not in assignment.withheld
    }
    return [*map(_text, cells), *_module_texts(_modules(given))]


def _without_answers(assignment: Assignment) -> Iterator[Cell]:
    master = assignment.master
    answers = {cell.number for cells in master.answer_cells.values() for cell in cells}
    for cell in master.solution.cells if master.solution else ():
        if cell.kind == "code":
            with contextlib.suppress(solution_marks.BadMark):
                yield replace(cell, source=solution_marks.strip(cell.source))
        elif cell.number not in answers:
            yield cell


def _text(cell: Cell) -> Text:
    return Text(f"Cell {cell.name}", cell.source, cell.kind == "code")


def _modules(files: Mapping[str, bytes]) -> dict[str, bytes]:
    return {
        name: content
        for name, content in files.items()
        if name.endswith(".py") and not is_public_check(PurePosixPath(name))
    }


def _module_texts(modules: Mapping[str, bytes]) -> Iterator[Text]:
    for name, content in modules.items():
        yield Text(name, content.decode(errors="replace"), is_code=True)


def _wrong_values(result: Result) -> dict[str, tuple[str, ...]]:
    """Return the wrong numbers for each question, less the mistakes that its author foresaw."""
    found = defaultdict(list)
    for verdict in result.verdicts:
        if (failure := verdict.failure) and not failure.mistake:
            value = failure.compared or failure.got
            if any(character in "23456789" for character in value):  # 0 and 1 are anyone's guess
                found[verdict.test.question].append(value)
    return {question: tuple(values) for question, values in found.items()}
