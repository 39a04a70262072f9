"""gradebook.db, written by the installed nbgrader, is brought over again and again."""

from datetime import UTC, datetime, timedelta

import pytest

import nbgrader_kit as nb
from autograder.course.locate import locate
from kit import autograder, grades, write
from nbgrader_kit import answer, filled, graded, written

pytestmark = pytest.mark.filterwarnings("ignore::sqlalchemy.exc.SAWarning")  # nbgrader's

CELLS = [answer("x", "x = 1"), graded("t", 2, "assert x == 1"), written("why", 3, "It is odd.")]
STUDENTS = "bo@a.edu", "bo@b.edu"  # who are two people
ONE, OTHER = STUDENTS
TIME = "2027-03-05 11:00:00.250000 PST"  # which nbgrader takes for UTC


def open_gradebook():
    from nbgrader.api import Gradebook  # slow to import

    return Gradebook("sqlite:///gradebook.db")


def new_gradebook():
    with open_gradebook() as book:
        book.add_assignment("ps1", duedate="2027-03-05 20:00:00 UTC")
        book.add_notebook("only", "ps1")
        book.add_grade_cell("t", "only", "ps1", max_score=2, cell_type="code")
        book.add_grade_cell("why", "only", "ps1", max_score=3, cell_type="markdown")
        book.add_solution_cell("why", "only", "ps1")
        for student in STUDENTS:
            book.add_student(student)
            book.add_submission("ps1", student, timestamp=TIME, extension=timedelta(days=1))


def mark(*, t=None, why=None, comment=None):
    with open_gradebook() as book:
        book.find_grade("t", "only", "ps1", ONE).manual_score = t
        book.find_grade("why", "only", "ps1", ONE).manual_score = why
        book.find_comment("why", "only", "ps1", ONE).manual_comment = comment
        book.db.commit()


@pytest.fixture
def course(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("nbgrader.api.get_alembic_version", lambda: "any")  # a slow command
    write(tmp_path / "nbgrader_config.py", "c.Exchange.timezone = 'America/Los_Angeles'")
    nb.write_source(tmp_path / "source/ps1", only=CELLS)
    for student in STUDENTS:
        folder = tmp_path / "submitted" / student / "ps1"
        nb.write_source(folder, only=filled(CELLS, why=f"So says {student}."))
        write(folder / "timestamp.txt", TIME)
    new_gradebook()
    return tmp_path


def test_marks_follow_nbgraders_and_outlive_its_database(course):
    def grade():
        done = autograder("grade", "source/ps1", "submitted", cwd=course)
        assert done.returncode == 0, done.stderr
        assert "Not matched" not in done.stdout
        rows = grades(course / "results/ps1")
        assert (rows[OTHER]["t"], rows[OTHER]["why"]) == ("2", "")
        pages = "".join(p.read_text() for p in course.glob("results/ps1/feedback/*.html"))
        return rows[ONE]["t"], rows[ONE]["why"], pages.count("Say more.")

    mark(t=0.5, comment="Say more.")
    assert grade() == ("0.5", "", 1)
    mark(why=1, comment="Say more.")
    assert grade() == ("2", "1", 1)

    mark(why=2.5, comment="Say more.")
    done = autograder("export", "source/ps1", "--to", "nbgrader", "--out", "out.csv", cwd=course)
    assert "on 1 answer from nbgrader" in done.stdout
    assert f"{ONE},,,,4.5,0.0,4.5,5.0" in (course / "out.csv").read_text()

    (course / "gradebook.db").unlink()
    new_gradebook()
    assert grade() == ("2", "2.5", 1)


@pytest.mark.parametrize(("due", "extended"), [("2027-03-06", STUDENTS), ("2027-03-12", ())])
def test_an_extension_never_brings_a_deadline_forward(course, due, extended):
    settings = f"seed: 1\ntimezone: UTC\nassignments:\n  ps1:\n    due: {due} 12:00\n"
    write(course / "grading.yml", settings)
    nb.write_source(course / "reference/ps1", only=CELLS)
    until = datetime(2027, 3, 6, 20, tzinfo=UTC)
    assert locate("ps1").options.extensions == dict.fromkeys(extended, until)
