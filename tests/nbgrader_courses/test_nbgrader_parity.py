"""One course, released, graded and marked by the installed nbgrader, and then given to us."""

import contextlib
import csv
import os
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

import nbgrader_kit as nb
from kit import autograder, grades, write
from nbgrader_kit import answer, filled, graded, locked, task, written

pytestmark = pytest.mark.xdist_group("nbgrader parity")

CONFIG = """
from nbgrader.utils import get_username
c = get_config()
c.CourseDirectory.course_id = "stats"
c.CourseDirectory.source_directory = "masters"
c.ClearSolutions.begin_solution_delimeter = "ANSWER FROM HERE"
c.ClearSolutions.end_solution_delimeter = "ANSWER TO HERE"
c.IncludeHeaderFooter.header = "masters/header.ipynb"
c.Autograde.exclude_overwriting = {"ps1": ["mine.py"]}
c.LateSubmissionPlugin.penalty_method = "zero"
"""
MEAN = "def mean(xs):\n    return sum(xs) / len(xs)"
FIRST = [
    locked("data", "prices = [float(line) for line in open('prices.txt')]"),
    answer("mean", "def mean(xs):\n    # ANSWER FROM HERE\n    return sum(xs) / len(xs)\n    # ANSWER TO HERE"),
    graded("t_mean", 2, "few = [1, 3]\nassert mean(few) == 2\n### BEGIN HIDDEN TESTS\nassert mean(prices) == 4\n### END HIDDEN TESTS"),
    graded("t_part", 3, "score = 0\nfor xs in few, [2], [0, 0, 6]:\n    score += mean(xs) == 2\nscore"),
    graded("t_auto", 1.5, "### AUTOTEST mean([1, 2])\n### HASHED AUTOTEST mean([7, 8, 12])"),
    graded("check", 0, "assert callable(mean)"),
    written("why", 2, "Because it is linear."),
    task("style", 1, "Write tidily.\n\nBEGIN MARK SCHEME\n- +1: Tidy\nEND MARK SCHEME"),
]  # fmt: skip
SECOND = [graded("check", 1, "import mine\nassert mine.NAME == 'set' and NOTICE")]
ANSWERS = {
    "ada": MEAN,
    "bo": "def mean(xs):\n    return sorted(xs)[len(xs) // 2] - (len(xs) == 2)",
    "cy": MEAN,
}
TIMES = {
    "ada": "2027-03-05 11:00:00.250000 America/Chicago",
    "bo": "2027-03-06 17:00:00 UTC",
    "cy": "2027-03-06 17:00:00 UTC",
}
MARKING = """
from nbgrader.api import Gradebook
with Gradebook("sqlite:///gradebook.db", "stats") as book:
    book.update_or_create_student("ada", first_name="Ada Mae", last_name="King", email="ada@example.edu")
    book.add_student("di", first_name="Di", last_name="Absent")
    why, style = (book.find_grade(name, "first", "ps1", "ada") for name in ("why", "style"))
    why.manual_score, why.extra_credit, style.manual_score = 2, 0.5, 1
    book.find_grade("t_mean", "first", "ps1", "bo").manual_score = 0.5
    book.find_comment("why", "first", "ps1", "ada").manual_comment = "Well argued."
    book.find_comment("mean", "first", "ps1", "ada").manual_comment = "Mind the empty list."
    book.db.commit()
"""
EXTENSION = """
from datetime import timedelta
from nbgrader.api import Gradebook
with Gradebook("sqlite:///gradebook.db", "stats") as book:
    book.update_or_create_assignment("ps1", duedate="2027-03-05 18:00:00 UTC")
    book.add_student("bo")
    book.add_submission("ps1", "bo", extension=timedelta(days=2))
"""
AUTO_SCORES = """SELECT student_id, notebook.name, base_cell.name, auto_score FROM grade
    JOIN base_cell ON base_cell.id = cell_id JOIN notebook ON notebook.id = base_cell.notebook_id
    JOIN submitted_notebook AS sent ON sent.id = grade.notebook_id
    JOIN submitted_assignment AS whole ON whole.id = sent.assignment_id WHERE manual_score IS NULL"""


def python(root, *arguments):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        [sys.executable, *arguments],
        cwd=root,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr


def ours(root, *arguments):
    done = autograder(*arguments, cwd=root)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    write(root / "nbgrader_config.py", CONFIG)
    write(root / "autotests.yml", nb.AUTOTESTS)
    nb.write_source(root / "masters", header=[locked("notice", "NOTICE = 'Own work only.'")])
    source = nb.write_source(root / "masters/ps1", first=FIRST, second=SECOND)
    write(source / "prices.txt", "1\n2\n9\n")
    write(source / "mine.py", "NAME = 'set'")
    python(root, "-m", "nbgrader", "generate_assignment", "ps1")
    first, second = (
        nb.cells_of((root / f"release/ps1/{name}.ipynb").read_bytes())
        for name in ("first", "second")
    )
    for student, code in ANSWERS.items():
        own = {"why": "It is linear."} if student == "ada" else {}
        folder = nb.write_source(
            root / "submitted" / student / "ps1", first=filled(first, mean=code, **own)
        )
        write(folder / "timestamp.txt", TIMES[student])
        write(folder / "prices.txt", "4\n")
    for student, name in ("ada", "set"), ("bo", "unset"):
        folder = nb.write_source(root / "submitted" / student / "ps1", second=second)
        write(folder / "mine.py", f"NAME = {name!r}")
    nb.write_source(root / "submitted/di/ps2", first=first)
    python(root, "-c", EXTENSION)
    python(root, "-m", "nbgrader", "autograde", "ps1")
    python(root, "-c", MARKING)
    python(root, "-m", "nbgrader", "export", "--to", "theirs.csv")
    before = (root / "gradebook.db").read_bytes()
    assert "Took in marks and comments on 4 answers" in ours(
        root, "grade", "masters/ps1", "submitted"
    )
    assert (root / "gradebook.db").read_bytes() == before
    return root


def test_each_cell_has_nbgraders_score(root):
    with contextlib.closing(sqlite3.connect(root / "gradebook.db")) as db:
        theirs = {
            (who, f"{file}.{name}" if name == "check" else name): score
            for who, file, name, score in db.execute(AUTO_SCORES)
        }
    rows = grades(root / "results/ps1")
    assert {
        (who, name): float(rows[who][name]) if rows[who][name] else None for who, name in theirs
    } == theirs
    assert {theirs["bo", name] for name in ("t_part", "t_auto", "why", "style")} == {2, 0, None}
    assert sorted(rows) == ["ada", "bo", "cy"]


def test_the_export_is_nbgraders(root):
    ours(root, "export", "masters/ps1", "--to", "nbgrader", "--out", "ours.csv")
    theirs, own = (
        list(csv.reader((root / name).read_text().splitlines()))
        for name in ("theirs.csv", "ours.csv")
    )
    assert own[0] == theirs[0]
    assert sorted(own) == sorted(theirs)
    assert {row[3]: row[9] for row in own[1:]} == {
        "ada": "11.0",
        "bo": "2.5",
        "cy": "0.0",
        "di": "0.0",
    }


def test_comments_reach_the_feedback(root):
    page = (root / "results/ps1/feedback/ada.html").read_text()
    assert "Well argued." in page
    assert "Mind the empty list." in page
    assert "mean(prices)" not in (root / "results/ps1/feedback/bo.html").read_text()


def test_a_second_run_takes_only_what_is_new_and_keeps_marks_given_here(root):
    write(root / "marks.csv", "student,style\nbo,1\n")
    ours(root, "mark", "masters/ps1", "marks.csv")
    with contextlib.closing(sqlite3.connect(root / "gradebook.db")) as db, db:
        db.execute(
            "UPDATE grade SET manual_score = 0.25 WHERE cell_id IN (SELECT id FROM base_cell WHERE name = 'style')"
        )
    assert "on 2 answers" in ours(root, "grade", "masters/ps1", "submitted")
    assert [row["style"] for row in grades(root / "results/ps1").values()] == ["0.25", "1", "0.25"]


def test_in_a_course_it_is_released_as_nbgrader_does_and_takes_pytest_tests(root, tmp_path):
    write(tmp_path / "grading.yml", "seed: 1\nassignments:\n  ps1:\n")
    for name in ("nbgrader_config.py", "autotests.yml", "masters/header.ipynb"):
        write(tmp_path / name, (root / name).read_bytes())
    for path in (root / "masters/ps1").iterdir():
        write(tmp_path / "reference/ps1" / path.name, path.read_bytes())
    write(
        tmp_path / "reference/ps1/mistakes/t_mean/sums.py",
        'def mean(xs):\n    """Divide by the count."""\n    return sum(xs)',
    )
    test = '@pytest.mark.question("t_mean")\ndef test_more(student, reference):\n    assert student.mean([4, 8]) == reference.mean([4, 8])'
    write(tmp_path / "tests/hidden/ps1/test_ps1.py", f"import pytest\n{test}")
    ours(tmp_path, "release")
    handout = tmp_path / "assignments/ps1"
    assert sorted(os.listdir(handout)) == sorted(os.listdir(root / "release/ps1"))
    for name in "first.ipynb", "second.ipynb":
        own, theirs = (
            [each["source"] for each in nb.cells_of((folder / name).read_bytes())]
            for folder in (handout, root / "release/ps1")
        )
        assert own == theirs
    cells = filled(
        nb.cells_of((handout / "first.ipynb").read_bytes()),
        mean="def mean(xs):\n    return sum(xs)",
    )
    write(tmp_path / "eve.ipynb", nb.notebook(cells))
    assert "Divide by the count." in ours(tmp_path, "grade", "ps1", "eve.ipynb")
