import contextlib
import sqlite3

import pytest

import kit
from autograder.cli.export import write_export
from autograder.cli.mark import mark_class
from autograder.cli.run import Options
from autograder.errors import UserError
from autograder.lms.export import Request
from autograder.results import PointScheme
from lms_kit import TESTS, WITH_ESSAY, Sent, class_grades, record, rows, with_essay, write_folder

CLASS = Sent("ann", 8), Sent("-bo", 6)


@pytest.fixture
def assignment(tmp_path):
    return record(tmp_path, CLASS, scheme=WITH_ESSAY)


def mark(assignment, text, name="sheet.csv"):
    mark_class(assignment, kit.write(assignment.root / name, text), Options())
    return without_revisions(assignment)


def without_revisions(assignment):
    lines = (assignment.results / "grades.csv").read_text().splitlines()
    return [line.rpartition(",")[0] for line in lines]


def copy_of_grades(assignment):
    """A function that fills in that copy's essay marks, by student."""
    write_folder(assignment, assignment.results)
    table = rows((assignment.results / "grades.csv").read_bytes())

    def filled(**marks):
        return "\n".join(",".join([*r[:2], str(marks.get(r[0], r[2])), *r[3:]]) for r in table)

    return filled


def essays(assignment):
    return {s: each.score("essay") for s, each in class_grades(assignment).grades.items()}


def test_marks_reach_totals_feedback_and_exports(assignment, tmp_path):
    kit.write(
        tmp_path / "sheet.csv", "student;q;essay;essay comment\n'-bo;6;;\nann;0;3,5;<b>Why?\n"
    )
    done = kit.autograder("mark", "hw", "sheet.csv", cwd=tmp_path)
    assert done.stdout.startswith("Stored 1 mark, with 1 still to give.")
    assert without_revisions(assignment) == [
        "student,q,essay,total,max,status",
        "'-bo,6,,6,10,waiting for a mark",
        "ann,8,3.5,11.5,15,graded",
    ]
    assert "&lt;b&gt;Why?" in (tmp_path / "results/hw/feedback/ann.html").read_text()
    roster = (
        "Username,hw Points Grade <Numeric MaxPoints:30>,End-of-Line Indicator\n#ann,,#\n#-bo,,#"
    )
    write_export(
        assignment, "brightspace", Request("tutor", kit.write(tmp_path / "r.csv", roster)), tmp_path
    )
    assert rows((tmp_path / "brightspace-upload.csv").read_bytes())[1:] == [["#ann", "23", "#"]]


def test_a_new_mark_is_added_and_a_blank_changes_nothing(assignment, tmp_path):
    for cells in "comment\nann,2,Thin", "x\nann,2,", "x\nann,0,", "comment\nann,,":
        table = mark(assignment, f"student,essay,essay {cells}")
    assert table[-1] == "ann,8,0,8,15,graded"
    with contextlib.closing(sqlite3.connect(tmp_path / "gradebook.sqlite")) as db:
        kept = db.execute(
            "SELECT adjustment ->> 'points', adjustment ->> 'comment' FROM adjustments"
        ).fetchall()
    assert kept == [(2, "Thin"), (0, "Thin")]


def test_a_mark_survives_a_regrade_and_stays_with_its_attempt(assignment, tmp_path):
    mark(assignment, "student,essay\nann,2\n'-bo,1")
    record(tmp_path, [Sent("-bo", 10, essay="New.")], scheme=WITH_ESSAY, deduct=1)
    grades = class_grades(assignment).grades.values()
    assert [(s.total, s.state) for s in grades] == [(9, "waiting for a mark"), (9, "graded")]


def test_an_old_sheet_does_not_mark_a_new_essay_however_lately_it_was_saved(assignment, tmp_path):
    old = copy_of_grades(assignment)
    record(tmp_path, [Sent("ann", 8, essay="New.")], scheme=WITH_ESSAY)
    for text in old(ann=1), "student,q,essay\nann,8,1":
        pytest.raises(UserError, mark, assignment, text).match("a fresh copy")
    assert mark(assignment, copy_of_grades(assignment)(ann=1))[-1] == "ann,8,1,9,15,graded"


def test_an_old_sheet_marks_an_essay_that_has_not_changed(assignment, tmp_path):
    old = copy_of_grades(assignment)
    record(tmp_path, [Sent("ann", 9)], scheme=WITH_ESSAY)
    assert mark(assignment, old(ann=1))[-1] == "ann,9,1,10,15,graded"


def test_a_sheet_that_was_used_does_not_put_its_mark_on_a_new_essay(assignment, tmp_path, capsys):
    mark(assignment, used := copy_of_grades(assignment)(ann=4))
    showing_it = copy_of_grades(assignment)()
    record(tmp_path, [Sent("ann", 8, essay="New.")], scheme=WITH_ESSAY)
    for text in used, showing_it:
        assert mark(assignment, text)[-1] == "ann,8,,8,10,waiting for a mark"
    assert "ann, `essay`: 4 was entered before" in capsys.readouterr().out


def test_an_older_copy_does_not_revert_a_newer_mark(assignment):
    first = copy_of_grades(assignment)
    mark(assignment, first(ann=1))
    second = copy_of_grades(assignment)
    mark(assignment, first(ann=3.5))  # the same file, corrected
    for text in first(ann=1), second(), "student,essay\nann,1":
        mark(assignment, text)
        assert essays(assignment)["ann"] == 3.5
    mark(assignment, second(**{"'-bo": 2}))
    assert essays(assignment) == {"-bo": 2, "ann": 3.5}
    mark(assignment, copy_of_grades(assignment)(ann=1))
    assert essays(assignment)["ann"] == 1


def test_two_markers_copies_do_not_overwrite_each_other(assignment):
    copy = copy_of_grades(assignment)
    mark(assignment, copy(ann=1), "mine/grades.csv")
    clash = pytest.raises(UserError, mark, assignment, copy(ann=2), "yours/grades.csv")
    assert clash.match("it has been given 1 since this sheet was made")


def test_a_sheet_made_for_another_maximum_or_gradebook_is_refused(assignment, tmp_path):
    old = copy_of_grades(assignment)
    foreign = "student,essay,revision\nann,1,r999"
    pytest.raises(UserError, mark, assignment, foreign).match("not made from a grade of theirs")
    record(tmp_path, CLASS, scheme=with_essay(10))
    pytest.raises(UserError, mark, assignment, old(ann=5)).match("its maximum has changed")


def test_an_id_that_lost_its_zeros_is_found_if_it_can_be_only_one(tmp_path):
    assignment = record(tmp_path, [Sent(s, 8) for s in ("007", "08", "008")], scheme=WITH_ESSAY)
    assert mark(assignment, "student,essay\n7,1")[1] == "007,8,1,9,15,graded"
    pytest.raises(UserError, mark, assignment, "student,essay\n8,1").match("nobody called `8`")


def test_the_score_from_a_questions_tests_is_not_taken_for_its_mark(tmp_path):
    assignment = record(tmp_path, CLASS, scheme=PointScheme(TESTS, manual=TESTS[:1]))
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
    assert not any(each.marks for each in class_grades(assignment).grades.values())
