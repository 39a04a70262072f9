"""The term: weights, dropping the lowest, slip days and excuses."""

import contextlib
import itertools
import shutil
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kit
from autograder.course.assignment import Course
from autograder.course.next_term import for_new_term
from autograder.gradebook.adjustments import Excuse, Extension
from autograder.gradebook.book import open_book
from autograder.gradebook.totals import Entry, class_totals, course_total
from autograder.lms.export import Request, export
from autograder.results import Result, Status
from autograder.submissions.source import SubmissionSource
from lms_kit import UNREADABLE, Sent, add_roster, rows, service_for, take_in, totals

ROSTER = "Student,ID,SIS Login ID,Section,hw (7)\nPoints Possible,,,,10\nAnn,1,ann,A,\nBo,2,bo,A,\n"
DUE = {"hw": datetime(2026, 3, 1), "two": datetime(2026, 3, 8), "exam": datetime(2026, 3, 15)}


def make_term(root, *lines, hw="", exam="weight: 2, droppable: false"):
    kit.make_course(root)
    for name in "two", "exam":
        shutil.copytree(root / "tests/hidden/hw", root / "tests/hidden" / name)
        folder = shutil.copytree(root / "reference/hw", root / "reference" / name)
        (folder / "hw.py").rename(folder / f"{name}.py")
    own = {"hw": hw and f", {hw}", "two": "", "exam": f", {exam}"}
    listed = [f"  {name}: {{due: {due:%Y-%m-%d %H:%M}{own[name]}}}" for name, due in DUE.items()]
    top = "seed: 1", "timezone: UTC", "late: {percent_per_day: 10}", *lines, "assignments:"
    kit.write(root / "grading.yml", "\n".join([*top, *listed]))
    course = Course.find(root)
    with open_book(course.assignment("hw")) as book:
        add_roster(book, ROSTER)
    return course


def hand_in(course, name, student, outcome, days_late=0):
    source = SubmissionSource("blackboard", (student,), "", DUE[name] + timedelta(days=days_late))
    with service_for(course.assignment(name)) as service:
        take_in(service, [Sent(student, outcome, source)])


def adjust(course, name, student, adjustment):
    with open_book(course.assignment(name)) as book:
        book.adjust([(book.people.find_one(student).id, adjustment)], "", "tutor")


def term(course, now=datetime(2026, 4, 1, tzinfo=UTC)):
    with contextlib.ExitStack() as stack:
        books = [stack.enter_context(open_book(course.assignment(name))) for name in DUE]
        return {each.person.student: each for each in class_totals(books, course.settings, now)}


def test_weights_a_dropped_lowest_and_an_excuse(tmp_path):
    course = make_term(tmp_path, "drop_lowest: 1")
    for name, outcome in zip(DUE, (9, 6, 3), strict=True):
        hand_in(course, name, "ann", outcome)
    hand_in(course, "hw", "bo", 8)
    ann, bo = term(course).values()
    assert (ann.percent, ann.dropped) == (50, {"two"})
    assert (bo.percent, bo.dropped) == (26.67, {"two"})
    assert term(course, datetime(2026, 3, 14, tzinfo=UTC))["bo"].percent == 80
    adjust(course, "exam", "bo", Excuse())
    assert term(course)["bo"].percent == 80


def test_a_broken_file_does_no_better_than_none_and_a_fault_of_ours_costs_nothing(tmp_path):
    course = make_term(tmp_path)
    hand_in(course, "hw", "ann", 9)
    hand_in(course, "two", "ann", UNREADABLE)
    hand_in(course, "exam", "ann", Result(Status.GRADER_ERROR, "The judge died."))
    assert (term(course)["ann"].percent, term(course)["ann"].unfinished) == (45, ["two", "exam"])


def test_no_slip_day_goes_on_an_excused_assignment_or_on_an_attempt_that_is_no_better(tmp_path):
    course = make_term(tmp_path, "slip_days: 2", hw="attempt: best")
    for student in "ann", "bo":
        hand_in(course, "hw", student, 10, days_late=2)
        hand_in(course, "two", student, 10, days_late=2)
    assert [each.entries["two"].points for each in term(course).values()] == [8, 8]
    adjust(course, "hw", "ann", Excuse())
    hand_in(course, "hw", "bo", 10)
    assert [each.entries["two"].points for each in term(course).values()] == [10, 10]


def test_an_excused_student_is_not_given_zero_in_the_lms(tmp_path):
    hand_in(course := make_term(tmp_path), "hw", "ann", 9)
    adjust(course, "hw", "bo", Excuse())
    with open_book(course.assignment("hw")) as book:
        made = export(book, "canvas", Request("tutor", tmp_path / "roster.csv", zero_missing=True))
    assert [row[0] for row in rows(made.content)[1:]] == ["Ann"]


def test_slip_days_go_to_the_first_deadlines_in_whatever_order_work_is_graded(tmp_path):
    course = make_term(tmp_path, "slip_days: 3")
    hand_in(course, "two", "ann", 10, days_late=2)
    assert term(course)["ann"].entries["two"].points == 10
    hand_in(course, "hw", "ann", 10, days_late=2)
    ann = term(course)["ann"]
    assert ([ann.entries[name].points for name in ("hw", "two")], ann.slip_days) == ([10, 9], 3)
    adjust(course, "hw", "ann", Extension(None))
    with open_book(course.assignment("two")) as book:
        assert totals(book) == {"ann": 10}
        causes = [
            e.assignment for e in book.gradebook.events.of("two") if book.history.changes([e.id])
        ]
    assert causes == ["hw", "hw"]


@settings(derandomize=True, max_examples=200)
@given(st.lists(st.tuples(st.integers(0, 10), st.integers(1, 9)), min_size=3, max_size=6))
def test_no_other_choice_of_what_to_drop_is_better(scores):
    entries = {str(n): Entry(points, 10) for n, (points, _) in enumerate(scores)}
    options = {str(n): SimpleNamespace(weight=w, droppable=True) for n, (_, w) in enumerate(scores)}
    total = course_total(None, entries, SimpleNamespace(assignments=options, drop_lowest=2))
    kept = itertools.combinations(scores, len(scores) - 2)
    best = max(10 * sum(p * w for p, w in each) / sum(w for _, w in each) for each in kept)
    assert total.percent == pytest.approx(best, abs=0.006)


def test_the_command_writes_either_kind_of_table(tmp_path):
    hand_in(make_term(tmp_path), "hw", "ann", 9)
    assert "2 students, median 45%" in kit.autograder("totals", cwd=tmp_path).stdout
    assert rows((tmp_path / "results/totals.csv").read_bytes()) == [
        ["student", "name", "id", "hw", "slip days", "total", "status", "remarks"],
        ["ann", "Ann", "ann", "9", "0", "90", "final", ""],
        ["bo", "Bo", "bo", "0", "0", "0", "final", "hw: did not submit"],
    ]
    kit.autograder("totals", "--out", "term.xlsx", cwd=tmp_path)
    assert openpyxl.load_workbook(tmp_path / "term.xlsx").active["F2"].value == 90
    assert kit.autograder("totals", "--out", "term.pdf", cwd=tmp_path).returncode == 1


def test_next_term_has_the_assignments_a_new_seed_and_no_students(tmp_path):
    old = make_term(tmp_path / "old", "# Keep me", exam="weight: 2, extensions: {ann: waived}")
    hand_in(old, "hw", "ann", 9)
    started = kit.autograder("init", "new", "--from", "old", cwd=tmp_path)
    assert started.returncode == 0, started.stderr
    new = Course.find(tmp_path / "new")
    exam = new.settings.assignments["exam"]
    assert (new.names, exam.weight, exam.extensions) == (old.names, 2, {})
    assert new.settings.seed != old.settings.seed
    assert "# Keep me" in (new.root / "grading.yml").read_text()
    assert not (new.root / "gradebook.sqlite").exists()
    assert kit.autograder("init", "new", "--from", "old", cwd=tmp_path).returncode == 1


def test_nothing_about_a_student_is_left_in_next_terms_settings():
    old = "seed: 1\nassignments:\n  a:\n    extensions: &e\n      ann: waived  # ill\n  b:\n    extensions: *e\n"
    new = "seed: 2\nassignments:\n  a:\n    extensions: {}\n  b:\n    extensions: {}\n"
    assert for_new_term(old, 2) == new
