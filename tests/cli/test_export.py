import subprocess
import sys
from datetime import datetime

import openpyxl
import pytest

import kit
from autograder.cli.export import write_export
from autograder.errors import UserError
from autograder.lms.export import Request
from autograder.submissions.source import SubmissionSource
from lms_kit import UNREADABLE, WITH_ESSAY, Sent, class_grades, configure, from_canvas, record, rows

GRADEBOOK = """Student,ID,Section,hw (1),Lab (2),Lab (3)
    Points Possible,,,10.00,0.00,3.3375
"Okafor, Zoe",1,A,8.00,,
"Li, Bo",2,A,,,
"Wu, Al",3,A,,,
"Ng, Ida",4,A,4.00,,
"Diaz, Eva",5,A,EX,,
"""
ZOE = from_canvas("okaforzoe", 1, 8)
DUE = "due: 2026-03-02 12:00"


def upload(assignment, gradebook=GRADEBOOK, to="canvas", **options):
    """Each row's grade, by its second cell."""
    roster, out = kit.write(assignment.root / "roster.csv", gradebook), assignment.root / "up.csv"
    write_export(assignment, to, Request("tutor", roster, **options), out)
    return {row[1]: row[-1] for row in rows(out.read_bytes())[1:]}


def test_zero_is_only_for_those_who_sent_nothing_and_have_no_grade(tmp_path, capsys):
    assignment = record(tmp_path, [ZOE, from_canvas("libo", 2, UNREADABLE)])
    assert upload(assignment) == {"1": "8"}
    assert capsys.readouterr().out.startswith(
        "hw: 0 new, 0 changed, 1 unchanged.\nLeft out, unread"
    )
    assert upload(assignment, zero_missing=True) == {"1": "8", "3": "0"}


@pytest.mark.parametrize("doubtful", [Sent("mystery", 9), from_canvas("teamred", 2, 9)])
def test_nobody_gets_zero_while_some_work_could_be_theirs(tmp_path, doubtful):
    assignment = record(tmp_path, [ZOE, doubtful])
    pytest.raises(UserError, upload, assignment, zero_missing=True).match(doubtful.student)


def test_a_student_who_waits_for_a_mark_is_left_out(tmp_path, capsys):
    assert upload(record(tmp_path, [ZOE], scheme=WITH_ESSAY)) == {}
    assert "Left out, waiting for a mark (1):\n  Okafor, Zoe (1)" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("column", "message"),
    [
        ("Quiz", "No grade column is called `Quiz`. Give one of these as --column:\n  hw (1)\n  Lab (2)\n  Lab (3)"),
        ("lab", "Several grade columns are called `lab`. Give one of these as --column:\n  Lab (2)\n  Lab (3)"),
        ("Lab (2)", "`Lab (2)` does not say what it is out of. Give that, like --out-of 100."),
    ],
)  # fmt: skip
def test_a_doubtful_column_stops_the_export(tmp_path, column, message):
    caught = pytest.raises(UserError, upload, record(tmp_path, [ZOE]), column=column)
    assert str(caught.value) == message
    assert not (tmp_path / "up.csv").exists()


def test_rounding_never_passes_the_maximum(tmp_path):
    assert upload(record(tmp_path, [from_canvas("libo", 2, 10)]), column="3") == {"2": "3.33"}


def test_moodles_course_gradebook_is_matched_by_name(tmp_path):
    gradebook = "First name,Last name,Email address,Quiz: A (Real),Assignment: hw (Real)\nBo,Li,b@example.edu,1,-\n"
    assignment = record(tmp_path, [Sent("Bo Li_9", 7, SubmissionSource("moodle", ("9",), "Bo Li"))])
    assert upload(assignment, gradebook, "moodle", out_of=100) == {"Li": "70"}


def test_a_penalty_goes_to_canvas_only_if_canvas_has_none(tmp_path):
    late = from_canvas("okaforzoe", 1, 8, time=datetime(2026, 3, 2, 13))
    assignment = record(tmp_path, [late], DUE, "late: {percent_per_day: 10}")
    pytest.raises(UserError, upload, assignment).match("penalised twice")
    for deducts, grade in ("true", "8"), ("false", "7"):
        policy = f"late: {{percent_per_day: 10, canvas_deducts: {deducts}}}"
        assert upload(configure(tmp_path, DUE, policy)) == {"1": grade}


def test_an_extension_under_a_name_from_the_roster_is_not_overlooked(tmp_path, capsys):
    late = from_canvas("okaforzoe", 1, 8, time=datetime(2026, 3, 2, 13))
    lines = DUE, "late: {percent_per_day: 10, canvas_deducts: false}"
    assignment = record(tmp_path, [late], *lines, "extensions: {Zoe Okafor: waived}")
    assert upload(assignment) == {"1": "8"}
    assert upload(assignment, f'{GRADEBOOK}"Okafor, Zoe",6,A,,,') == {}
    assert "could be theirs or a namesake's (1)" in capsys.readouterr().out


def test_another_courses_gradebook_adds_nobody(tmp_path):
    assignment = record(tmp_path, [from_canvas("gonegil", 77, 8)])
    pytest.raises(UserError, upload, assignment).match("Nobody in roster.csv has sent work")
    assert len(class_grades(assignment).people) == 1


def test_the_breakdown_has_the_rosters_names_and_follows_matches(tmp_path):
    sent = [ZOE, Sent("final", 6), from_canvas("teamred", 3, 9)]
    assignment = record(tmp_path, sent, "matches: {final: bli, teamred_3: [awu, ing]}")
    roster = "Name,Student No.,University Email\nZoë Okafor,0071,zo@example.edu\n"
    roster += "Bo Li,72,bli@example.edu\nAl Wu,73,awu@example.edu\nIda Ng,74,ing@example.edu\n"
    path = kit.write(tmp_path / "roster.csv", f"{roster}Eva Diaz,75,ed@example.edu")
    write_export(assignment, "csv", Request("tutor", path), tmp_path)
    table = rows((tmp_path / "breakdown.csv").read_bytes())
    assert [(*row[:3], row[-3]) for row in table[1:]] == [
        ("final", "Bo Li", "72", "6"),
        ("okaforzoe_1", "Zoë Okafor", "0071", "8"),
        ("teamred_3", "Al Wu", "73", "9"),
        ("teamred_3", "Ida Ng", "74", "9"),
        ("Eva Diaz (75)", "Eva Diaz", "75", ""),
    ]


def test_the_roster_is_never_overwritten(tmp_path):
    roster = kit.write(tmp_path / "roster.csv", GRADEBOOK)
    arguments = record(tmp_path, [ZOE]), "canvas", Request("tutor", roster), roster
    pytest.raises(UserError, write_export, *arguments).match("is the roster")
    assert roster.read_text() == GRADEBOOK


@pytest.mark.parametrize(
    ("to", "message"),
    [("canvass", "Did you mean `canvas`"), ("moodle", "give it as --roster"), ("csv", "Nobody has been graded")],
)  # fmt: skip
def test_what_is_missing_is_named(tmp_path, to, message):
    pytest.raises(UserError, write_export, configure(tmp_path), to, Request("tutor")).match(message)


def test_the_breakdown_keeps_text_as_text(tmp_path):
    source = SubmissionSource("blackboard", ("007",), "=1+1", datetime(2026, 3, 3, 13))
    assignment = record(tmp_path, [Sent("007", 8, source)], DUE, "late: {percent_per_day: 10}")
    roster = kit.write(tmp_path / "roster.csv", "username\n007\n@bo\n")
    for to in "csv", "xlsx":
        write_export(assignment, to, Request("tutor", roster), tmp_path)
    assert (tmp_path / "breakdown.csv").read_text().splitlines() == [
        "student,name,id,submitted,attempts,days late,q,earned,late penalty,total,max,status",
        "007,'=1+1,007,2026-03-03 13:00,1,2,8,8,2,6,10,graded",
        "'@bo,,'@bo,,,,,,,,,did not submit",
    ]
    cells = openpyxl.load_workbook(tmp_path / "breakdown.xlsx").active[2]
    found = [(cells[n].value, cells[n].data_type) for n in (0, 1, 9)]
    assert found == [("007", "s"), ("=1+1", "s"), (6, "n")]


def test_export_imports_nothing_heavy(tmp_path):
    record(tmp_path, [ZOE])
    kit.write(tmp_path / "roster.csv", GRADEBOOK)
    command = [
        "-X",
        "importtime",
        "-m",
        "autograder",
        "export",
        "hw",
        "--to",
        "canvas",
        "--roster",
        "roster.csv",
    ]
    done = subprocess.run([sys.executable, *command], cwd=tmp_path, capture_output=True, text=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "Wrote results/hw/canvas-upload.csv" in done.stdout
    assert imported.isdisjoint({"numpy", "pandas", "pytest", "otter", "canvasapi", "openpyxl"})
