"""Reads an earlier term's work, from that term's course or from its submissions."""

import contextlib
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from autograder.course import config
from autograder.course.assignment import Assignment, Course
from autograder.errors import UserError
from autograder.gradebook.book import AssignmentBook
from autograder.gradebook.store import FILENAME, Gradebook
from autograder.similarity.works import Text, Work, class_works, handout_texts
from autograder.submissions import selection
from autograder.submissions.archives import Unusable
from autograder.submissions.discovery import discover
from autograder.submissions.source import Reader


def earlier_term(
    assignment: Assignment, path: Path, readers: Sequence[Reader]
) -> tuple[list[Work], list[Text]]:
    """Return its works, and its own handout if it is a course."""
    if path.resolve() == assignment.root.resolve():
        raise UserError(f"{path} is this course. Give an earlier term's folder or submissions.")
    if (path / config.FILENAME).is_file():
        assignment = _as_it_was(assignment, path)
    if (path / config.FILENAME).is_file() or (path / FILENAME).is_file():
        works, handout = _from_gradebook(assignment, path / FILENAME), handout_texts(assignment)
    else:
        works, handout = list(_from_submissions(assignment, path, readers)), []
    if not works:
        raise UserError(
            f"{path.name} has no work on `{assignment.name}`. "
            "Give the earlier course's folder, or that assignment's submissions."
        )
    term = path.resolve().name
    return [replace(work, term=term, teams=frozenset()) for work in works], handout


def _as_it_was(assignment: Assignment, folder: Path) -> Assignment:
    course = Course.find(folder)
    return course.assignment(assignment.name) if assignment.name in course.names else assignment


def _from_gradebook(assignment: Assignment, path: Path) -> list[Work]:
    """Read a copy, because opening a gradebook can upgrade it and record an event."""
    if not path.is_file():
        return []
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copyfile(path, Path(folder, FILENAME))
        with contextlib.closing(Gradebook(copy)) as gradebook:
            return list(class_works(AssignmentBook(gradebook, assignment).grades()))


def _from_submissions(
    assignment: Assignment, path: Path, readers: Sequence[Reader]
) -> Iterator[Work]:
    signature = assignment.signature
    latest = {raw.student: raw for raw in discover([path], signature, readers=readers)}
    for student, raw in latest.items():
        with contextlib.suppress(Unusable):
            yield Work.of(student, selection.choose(selection.unpack(raw), signature))
