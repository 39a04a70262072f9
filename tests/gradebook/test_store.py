import contextlib
import sqlite3

import pytest

from autograder import results
from autograder.errors import UserError
from autograder.gradebook.store import Gradebook
from autograder.gradebook.submissions import RESULT
from autograder.results import Result, Status
from lms_kit import TEN_POINTS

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


def store(book, result):
    submission = book.submissions.add("hw", "a", {})
    version = book.assignments.add_version("hw", "tests", "packages", TEN_POINTS)
    return submission, book.submissions.add_result(submission, version.id, "key", result)


def test_every_submission_is_kept_with_its_files_and_once(book):
    ids = [book.submissions.add("hw", "a", {"a.py": text}) for text in (b"1", b"2", b"1")]
    assert [book.submissions.files(each)["a.py"] for each in ids] == [b"1", b"2", b"1"]
    assert ids[0] == ids[2]


def test_a_failure_of_the_grader_is_not_reused(book):
    submission, _ = store(book, Result(Status.GRADER_ERROR))
    assert book.submissions.cached_result(submission, "key") is None


def test_a_result_that_was_rolled_back_is_forgotten(book):
    with contextlib.suppress(OSError), book.db.transaction():
        book.submissions.result(store(book, Result(Status.EMPTY))[1])
        raise OSError
    assert book.submissions.result(store(book, Result(Status.GRADED))[1]).status is Status.GRADED


def test_a_result_of_version_1_opens_whole():
    result = RESULT.validate_json(VERSION_1)
    assert (result.score(), result.notes) == (2, (results.Note("package", "n"),))
    assert result.verdicts[1].failure.inputs == (("x", "1"),)
    assert result.fatal_problems[0].frames == (results.Frame(1, 2, "c"),)


def test_foreign_keys_are_enforced(book):
    pytest.raises(sqlite3.IntegrityError, book.queue.add, 404, 404).match("FOREIGN KEY")


def test_a_newer_gradebook_is_left_alone(path):
    with contextlib.closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 999")
    pytest.raises(UserError, Gradebook, path).match("newer autograder")


def test_only_its_owner_can_read_it(book, path):
    assert path.stat().st_mode & 0o077 == 0
