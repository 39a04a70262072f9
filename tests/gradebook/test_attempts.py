"""Which attempt counts, and what lateness costs."""

from datetime import datetime

import pytest

import kit
from autograder.results import Result, Status
from autograder.submissions.source import SubmissionSource
from lms_kit import UNREADABLE, Sent, class_grades, configure, derived, from_canvas, record

DUE = "due: 2026-03-27 23:59"  # Berlin's clocks go forward on the 29th
POLICY = "late: {grace_minutes: 15, percent_per_day: 10, max_percent: 50}"


def at(time, outcome=8):
    return Sent(
        "zoe", outcome, SubmissionSource("blackboard", ("00123",), "", datetime.fromisoformat(time))
    )


def total(root, sent, *lines):
    (grade,) = derived(root, sent, *lines).grades.values()
    return grade.total


@pytest.mark.parametrize(
    ("time", "expected"),
    [
        ("2026-03-27 23:59:59", 8),
        ("2026-03-28 00:14:59", 8),
        ("2026-03-28 00:15", 7),
        ("2026-03-27 23:15Z", 7),
        ("2026-03-28 23:59", 7),
        ("2026-03-29 00:00", 6),
        ("2026-03-29 21:59Z", 6),
        ("2026-03-29 22:00Z", 5),
        ("2026-05-01 00:00", 3),
    ],
)
def test_each_started_day_costs_a_share_of_the_maximum(tmp_path, time, expected):
    assert total(tmp_path, [at(time)], DUE, POLICY) == expected


def test_a_penalty_stops_at_zero(tmp_path):
    assert total(tmp_path, [at("2026-05-01 00:00", 2)], DUE, POLICY) == 0


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["due: 2026-03-29 12:00:00"], 8),
        (["due: 2026-03-29T09:00Z"], 7),
        ([DUE, "extensions: {zoe: 2026-03-28 23:59}"], 7),
        ([DUE, "extensions: {00123: waived}"], 8),
    ],
)
def test_moving_a_deadline_needs_no_regrade(tmp_path, lines, expected):
    assert total(tmp_path, [at("2026-03-29 12:00")], DUE, POLICY) == 6
    assert class_grades(configure(tmp_path, POLICY, *lines)).totals == [expected]


def test_an_extension_for_nobody_is_pointed_out(tmp_path):
    graded = derived(tmp_path, [at("2026-03-01 12:00")], DUE, "extensions: {zeo: waived}")
    assert next(graded.remarks).startswith("These extensions match no one student: zeo.")


def test_work_that_may_be_late_and_has_no_time_is_not_final(tmp_path):
    sent = [from_canvas("a", 1, 8), from_canvas("b", 2, 8, late=True), Sent("c", 8, SubmissionSource("moodle")), Sent("d", 8)]  # fmt: skip
    grades = derived(tmp_path, sent, DUE, POLICY).grades.values()
    assert [each.state for each in grades] == ["graded", *["time unknown"] * 2, "graded"]
    assert all(not each.export_blocker for each in derived(tmp_path, sent, DUE).grades.values())


def test_the_latest_counts_unless_the_best_after_lateness_is_asked_for(tmp_path):
    sent = [
        at("2026-03-30 12:00", 9),
        at("2026-03-27 12:00", 7),
        at("2026-03-01 12:00", UNREADABLE),
    ]
    assert total(tmp_path, sent, DUE, POLICY) == 6
    assert total(tmp_path, sent, DUE, POLICY, "attempt: best") == 7


def test_the_best_is_unknown_while_the_grader_has_failed_on_one(tmp_path):
    sent = [at("2026-03-02 12:00"), at("2026-03-01 12:00", Result(Status.GRADER_ERROR))]
    assert total(tmp_path, sent, "attempt: best") is None


def test_without_times_the_latest_is_the_last_new_one(tmp_path):
    assert [total(tmp_path, [Sent("zoe", points)]) for points in (5, 9, 5)] == [5, 9, 9]


def test_files_keep_their_time_when_they_come_again_without_it(tmp_path):
    record(tmp_path, [at("2026-03-29 12:00")])
    assert total(tmp_path, [Sent("zoe", 8)], DUE, POLICY) == 6


def test_a_regrade_reaches_attempts_that_the_download_no_longer_holds(tmp_path):
    assignment = configure(tmp_path, "attempt: best")
    original = (tests := tmp_path / "tests/hidden/hw/test_hw.py").read_text()
    for student, cells, options in [
        ("ann", [kit.DOUBLE, kit.ANSWER], []),
        ("ann", [kit.ANSWER], []),
        ("bo", [kit.ANSWER], ["--time-limit", "9"]),
    ]:
        path = kit.write(tmp_path / f"{student}.ipynb", kit.ipynb(*cells))
        kit.autograder("grade", "hw", path, *options, cwd=tmp_path)
        tests.write_text(original.replace('("double"', '("double", points=2'))
    assert class_grades(assignment).totals == [5, 1]
    assert [row["total"] for row in kit.grades(tmp_path / "results/hw").values()] == ["5", "1"]


def test_an_old_moodle_zip_with_a_new_worksheet_overtakes_nothing(tmp_path):
    for outcome, time in (3, datetime(2026, 3, 1)), (9, None), (3, datetime(2026, 3, 20)):
        source = SubmissionSource("moodle", ("5",), "Zoe", time)
        found = total(tmp_path, [Sent("Zoe_5", outcome, source)])
    assert found == 9
