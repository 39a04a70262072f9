"""Grades that agree with Moodle's own rules: extensions, penalties, comments and stale rows."""

import csv
import io
from dataclasses import replace
from datetime import datetime

import pytest
from fake_moodle import GERMAN, Moodle, Participant

import kit
from autograder.errors import UserError
from autograder.gradebook.adjustments import Extension
from autograder.gradebook.book import open_book
from autograder.lms.export import Request, export
from autograder.lms.roster_grades import with_worksheet_times
from autograder.lms.systems import read_roster
from autograder.submissions.source import SubmissionSource
from lms_kit import Sent, class_grades, configure, record, rows, totals

DUE = "due: 2026-03-02 12:00"
LATE = DUE, "late: {percent_per_day: 10, moodle_deducts: false}"
SENT = datetime(2026, 3, 6, 9)  # four days late


def day(number):
    return datetime(2026, 3, number, 12)


def grade(root, moodle, *lines):
    """As `grade` does with the zip and the worksheet. Everyone earns 10."""
    roster = read_roster(kit.write(root / "sheet.csv", moodle.worksheet()))
    sent = [
        Sent(f"{each.name}_{number}", 10, SubmissionSource("moodle", (str(number),), each.name))
        for number, each in moodle.participants.items()
    ]
    dated = with_worksheet_times([each.raw for each in sent], roster, "hw")
    return record(
        root, [replace(s, source=raw.source) for s, raw in zip(sent, dated, strict=True)], *lines
    )


def send(assignment, moodle, **options):
    """Export with a fresh worksheet, upload that, and return what the export said."""
    sheet = kit.write(assignment.root / "sheet.csv", moodle.worksheet())
    with open_book(assignment) as book:
        made = export(book, "moodle", Request("tutor", sheet))
    moodle.upload(made.content, **options)
    return "\n".join(made.remarks)


def events(assignment):
    with open_book(assignment) as book:
        return [each.summary for each in book.gradebook.events.of("hw")]


def test_extensions_and_overrides_count_from_the_grading_on(tmp_path):
    moodle = Moodle(
        {
            1: Participant("Al Wu", SENT),
            2: Participant("Bo Li", SENT, extension=day(6)),
            3: Participant("Cy Ng", SENT, override=day(5)),
            4: Participant("Di Ek", SENT, override=day(1)),
        }
    )
    assignment = grade(tmp_path, moodle, *LATE)
    assert class_grades(assignment).totals == [6, 10, 9, 6]
    assert "2 had a later deadline in the LMS" in send(assignment, moodle)
    assert moodle.grades() == [6, 10, 9, 6]
    before = events(assignment)
    send(grade(tmp_path, moodle, *LATE), moodle)
    assert events(assignment) == before


def test_an_extension_granted_after_the_grading_is_one_event_that_can_be_undone(tmp_path):
    moodle = Moodle({1: Participant("Al Wu", SENT)})
    assignment = grade(tmp_path, moodle, *LATE)
    moodle.participants[1].extension = day(6)
    send(assignment, moodle)
    send(assignment, moodle)
    assert moodle.grades() == [10]
    assert events(assignment).count("Took in 1 extension from Moodle") == 1
    with open_book(assignment) as book:
        book.undo(book.gradebook.events.last_id(), "tutor")
        assert totals(book) == {"Al Wu_1": 6}


@pytest.mark.parametrize("is_known_when_graded", [True, False])
def test_an_extension_that_is_cut_or_removed_there_is_here_too(tmp_path, is_known_when_graded):
    student = Participant("Al Wu", SENT, extension=day(6) if is_known_when_graded else None)
    assignment = grade(tmp_path, moodle := Moodle({1: student}), *LATE)
    for extension, total in (day(6), 10), (day(4), 8), (None, 6), (day(5), 9), (None, 6):
        student.extension = extension
        said = send(assignment, moodle)
        assert moodle.grades() == [total]
    assert "later deadline" not in said
    before = events(assignment)
    send(assignment, moodle)
    assert events(assignment) == before


@pytest.mark.parametrize("is_known_when_graded", [True, False])
@pytest.mark.parametrize("staffs", ["app", "2026-03-07 12:00", "waived", "class"])
def test_it_never_shortens_what_staff_give_before_or_after(tmp_path, staffs, is_known_when_graded):
    moodle = Moodle(
        {1: Participant("Al Wu", SENT, extension=day(4) if is_known_when_graded else None)}
    )
    assignment = grade(tmp_path, moodle, *LATE)
    moodle.participants[1].extension = day(4)
    send(assignment, moodle)
    assert moodle.grades() == [8]
    if staffs == "app":
        with open_book(assignment) as book:
            book.adjust([(book.find("Al Wu_1").identity, Extension(day(7)))], "Longer", "tutor")
    elif staffs == "class":
        assignment = configure(tmp_path, "due: 2026-03-07 12:00", LATE[1])
    else:
        assignment = configure(tmp_path, *LATE, f"extensions: {{Al Wu_1: {staffs}}}")
    moodle.participants[1].extension = day(5)
    send(assignment, moodle)
    assert moodle.grades() == [10]


def rearranged(moodle, order):
    table = rows(moodle.worksheet().encode())
    csv.writer(text := io.StringIO()).writerows([row[n] for n in order] for row in table)
    moodle.worksheet = text.getvalue
    return moodle


ORDERS = [range(9, -1, -1), [1, 0, *range(2, 10)], [0, 1, 8, 2, 3, 4, 5, 6, 7, 9]]


@pytest.mark.parametrize("order", [*ORDERS, [0, 2, 1, 5, 4, 3, 6, 7, 8, 9]])
def test_an_english_worksheet_is_read_in_any_order_of_its_columns(tmp_path, order):
    moodle = Moodle(
        {1: Participant("Al Wu", SENT), 2: Participant("Bo Li", SENT, extension=day(5))}
    )
    send(grade(tmp_path, rearranged(moodle, order), *LATE), moodle)
    assert moodle.grades() == [6, 9]


@pytest.mark.parametrize("order", ORDERS)
def test_another_languages_is_refused_with_its_columns_moved(tmp_path, order):
    moodle = rearranged(Moodle({1: Participant("Al Wu", SENT)}, GERMAN), order)
    pytest.raises(UserError, grade, tmp_path, moodle).match("columns moved")


def test_lateness_costs_once(tmp_path):
    moodle = Moodle({1: Participant("Al Wu", SENT)}, penalty=3)
    assignment = grade(tmp_path, moodle, DUE, "late: {percent_per_day: 10}")
    pytest.raises(UserError, send, assignment, moodle).match("twice.*`moodle_deducts: true`")
    send(configure(tmp_path, DUE, "late: {percent_per_day: 10, moodle_deducts: true}"), moodle)
    assert moodle.grades() == [7]


def test_a_teachers_comment_keeps_its_formatting_and_a_long_text_is_no_fault(tmp_path):
    comment = '<p>See <a href="https://example.edu/notes">the notes</a></p>'
    student = Participant(
        "Al Wu", SENT, online_text='A "long" line,\n' * 20_000, graded=day(7), comment=comment
    )
    moodle = Moodle({1: student, 2: Participant("Bo Li", SENT)})
    assert "tick the box" not in send(grade(tmp_path, moodle), moodle)
    assert (moodle.grades(), student.comment) == ([10, 10], comment)


def test_a_regrade_in_another_language_says_which_box_to_tick(tmp_path):
    moodle = Moodle({1: (student := Participant("Al Wu", SENT))}, GERMAN)
    assignment = grade(tmp_path, moodle)
    assert "tick the box" not in send(assignment, moodle)
    student.grade, student.graded = 4, day(7)
    assert "Allow updating records that have been modified" in send(assignment, moodle)
    assert moodle.grades() == [4]
    send(assignment, moodle, allow_stale=True)
    assert moodle.grades() == [10]
