import contextlib
import os
import sqlite3

import pytest

import kit
from autograder.cli.export import write_export
from autograder.cli.mark import mark_class
from autograder.errors import UserError
from autograder.gradebook.derive import results_that_count
from autograder.lms.export import Request
from autograder.results import PointScheme
from lms_kit import TESTS, WITH_ESSAY, Sent, record, rows

CLASS = Sent("ann", 8), Sent("-bo", 6)


@pytest.fixture
def assignment(tmp_path):
    return record(tmp_path, CLASS, rubric=WITH_ESSAY)


def mark(assignment, text):
    mark_class(assignment, kit.write(assignment.root / "sheet.csv", text), assignment.root / "out")
    return (assignment.root / "out/grades.csv").read_text().splitlines()


def test_marks_reach_totals_feedback_and_exports(assignment, tmp_path):
    kit.write(
        tmp_path / "sheet.csv", "student;q;essay;essay comment\n'-bo;6;;\nann;0;3,5;<b>Why?\n"
    )
    done = kit.autograder("mark", "hw", "sheet.csv", cwd=tmp_path)
    assert done.stdout.startswith("Stored 1 mark, with 1 still to give.")
    assert (tmp_path / "results/hw/grades.csv").read_text().splitlines() == [
        "student,q,essay,total,max,status",
        "'-bo,6,,6,10,waiting for a mark",
        "ann,8,3.5,11.5,15,graded",
    ]
    assert "&lt;b&gt;Why?" in (tmp_path / "results/hw/feedback/ann.html").read_text()
    roster = (
        "Username,hw Points Grade <Numeric MaxPoints:30>,End-of-Line Indicator\n#ann,,#\n#-bo,,#"
    )
    write_export(
        "brightspace", Request(assignment, kit.write(tmp_path / "r.csv", roster)), tmp_path
    )
    assert rows((tmp_path / "brightspace-upload.csv").read_bytes())[1:] == [["#ann", "23", "#"]]


def test_a_new_mark_is_added_and_a_blank_changes_nothing(assignment, tmp_path):
    for cells in "comment\nann,2,Thin", "x\nann,2,", "x\nann,0,", "comment\nann,,":
        table = mark(assignment, f"student,essay,essay {cells}")
    assert table[-1] == "ann,8,0,8,15,graded"
    with contextlib.closing(sqlite3.connect(tmp_path / "gradebook.sqlite")) as db:
        kept = db.execute("SELECT points, comment FROM decisions").fetchall()
    assert kept == [(2, "Thin"), (0, "Thin")]


def test_a_mark_survives_a_regrade_and_stays_with_its_attempt(assignment, tmp_path):
    mark(assignment, "student,essay\nann,2\n'-bo,1")
    record(tmp_path, [Sent("ann", 8), Sent("-bo", 9)], rubric=WITH_ESSAY, edition="second")
    standings = results_that_count(assignment).standings.values()
    assert [(s.total, s.status) for s in standings] == [(9, "waiting for a mark"), (10, "graded")]


def test_an_old_sheet_does_not_mark_a_new_attempt(assignment, tmp_path):
    record(tmp_path, [Sent("ann", 9)], rubric=WITH_ESSAY)
    pytest.raises(UserError, mark, assignment, "student,q,essay\nann,8,1").match("a fresh copy")
    assert mark(assignment, "student,q,essay\nann,9,1")[-1] == "ann,9,1,10,15,graded"


def test_an_id_that_lost_its_zeros_is_found_if_it_can_be_only_one(tmp_path):
    assignment = record(tmp_path, [Sent(s, 8) for s in ("007", "08", "008")], rubric=WITH_ESSAY)
    assert mark(assignment, "student,essay\n7,1")[1] == "007,8,1,9,15,graded"
    pytest.raises(UserError, mark, assignment, "student,essay\n8,1").match("nobody called `8`")


def test_the_score_from_a_questions_tests_is_not_taken_for_its_mark(tmp_path):
    assignment = record(tmp_path, CLASS, rubric=PointScheme(TESTS, manual=TESTS[:1]))
    pytest.raises(UserError, mark, assignment, "student,q\nann,1").match("called `q mark`")
    assert mark(assignment, "student,q,q mark\nann,8,1")[-1] == "ann,9,9,11,graded"


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("ann,6", "sheet.csv, row 3, `essay`: '6' is not a mark. Write a number from 0 to 5."),
        ("ann,-1", "'-1' is not a mark"),
        ("ann,nan", "'nan' is not a mark"),
        ("anne,1", "nobody called `anne` has been graded"),
        ("-bo,2", "`-bo` has another mark further up"),
        ("ann,3,5", "row 3 has more cells than the header"),
    ],
)
def test_one_fault_stores_nothing(assignment, row, message):
    pytest.raises(UserError, mark, assignment, f"student,essay\n-bo,1\n{row}").match(message)
    assert not any(each.marks for each in results_that_count(assignment).standings.values())


def test_a_sheet_saved_before_a_resubmission_does_not_mark_it(assignment, tmp_path):
    sheet = kit.write(tmp_path / "old.csv", "student,essay\nann,4")
    os.utime(sheet, (0, 0))
    record(tmp_path, [Sent("ann", 9)], rubric=WITH_ESSAY)
    pytest.raises(UserError, mark_class, assignment, sheet, tmp_path).match("a fresh copy")
