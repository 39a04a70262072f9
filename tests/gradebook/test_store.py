import contextlib
import sqlite3
from pathlib import Path

import pytest

from autograder import results
from autograder.errors import UserError
from autograder.gradebook.derive import open_gradebook, results_that_count
from autograder.gradebook.store import Gradebook
from autograder.results import Result, Status
from lms_kit import configure

ATTEMPT = "hw", "a", "digest"
# As version 1 stored it. Every later version must read this.
VERSION_1 = """{"status": "review", "reason": "", "verdicts": [
    {"test": {"id": "t.py::a", "question": "q", "title": "A", "points": 2.0}, "failure": null},
    {"test": {"id": "t.py::b", "question": "q", "title": "B", "points": 1.0}, "failure": {
        "message": "m", "call": "f(x)", "inputs": [["x", "1"]], "got": "2", "expected": "3",
        "printed": "", "problem": null}}],
    "problems": [{"message": "p", "fatal": true,
        "frames": [{"cell": 1, "line": 2, "code": "c", "function": ""}]}],
    "notes": [{"kind": "package", "subject": "n"}]}"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "gradebook.sqlite"


@pytest.fixture
def book(path):
    with contextlib.closing(Gradebook(path)) as book:
        yield book


def sql(path, statement, *values):
    with contextlib.closing(sqlite3.connect(path)) as db, db:
        return db.execute(statement, values).fetchall()


def test_every_attempt_is_kept_with_its_files(book, path):
    for content in b"first", b"second":
        book.add_result(("hw", "a", content.hex()), {"a.py": content}, "v", Result(Status.GRADED))
    kept = sql(path, "SELECT content FROM files JOIN contents USING (digest) ORDER BY attempt")
    assert kept == [(b"first",), (b"second",)]


def test_a_failure_of_the_grader_is_not_reused(book):
    book.add_result(ATTEMPT, {}, "v", Result(Status.GRADER_ERROR))
    assert book.result(*ATTEMPT, "v") is None


def test_a_result_of_version_1_opens_whole(book, path):
    book.add_result(ATTEMPT, {}, "v", Result(Status.GRADED))
    sql(path, "UPDATE results SET result = ?", VERSION_1)
    result = book.result(*ATTEMPT, "v")
    assert (result.score(), result.notes) == (2, (results.Note("package", "n"),))
    assert result.verdicts[1].failure.inputs == (("x", "1"),)
    assert result.fatal_problems[0].frames == (results.Frame(1, 2, "c"),)


def test_a_gradebook_of_version_1_opens_whole(tmp_path):
    """version_1.sql is a dump of one, after `grade` and two runs of `mark`."""
    with contextlib.closing(sqlite3.connect(tmp_path / "gradebook.sqlite")) as db:
        db.executescript(Path(__file__).with_name("version_1.sql").read_text())
    graded = results_that_count(assignment := configure(tmp_path))
    assert [(s.total, s.out_of) for s in graded.standings.values()] == [(6.5, 8), (2, 3)]
    assert graded.work("bo").answers["answer"][0].source == "answer = 41"
    with open_gradebook(assignment) as gradebook:
        first, second = gradebook.decisions.of("hw")
    assert (first.points, first.comment, first.marker, first.made.year) == (
        2,
        "Thin",
        "tutor",
        2027,
    )
    assert graded.standings["ann"].marks == {"essay": second}


def test_a_newer_gradebook_is_left_alone(path):
    sql(path, "PRAGMA user_version = 999")
    pytest.raises(UserError, Gradebook, path).match("newer autograder")


def test_only_its_owner_can_read_it(book, path):
    assert path.stat().st_mode & 0o077 == 0
