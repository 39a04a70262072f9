"""Work stays with its student, and a change to whose it is does not go unseen."""

from datetime import UTC, datetime
from pathlib import PurePosixPath

import pytest

from autograder.errors import UserError
from autograder.gradebook import enrolment, staff_actions
from autograder.gradebook.events import EventKind
from autograder.gradebook.staff_actions import AttemptAction
from autograder.grading import intake
from autograder.lms import summary
from autograder.lms.export import Request, export
from autograder.reports import concerns
from autograder.submissions.archives import Entry
from autograder.submissions.discovery import RawSubmission
from autograder.submissions.source import SubmissionSource
from lms_kit import Sent, add_roster, configure, from_canvas, rows, service_for, take_in, totals

ROSTER = (
    "Student,ID,SIS Login ID,Section,hw (77)\nPoints Possible,,,,10\n"
    "Ana Lima,4821,ana,A,\nBo Li,4822,bo,A,\n"
)


@pytest.fixture
def service(tmp_path):
    with service_for(configure(tmp_path)) as service:
        add_roster(service.book, ROSTER)
        yield service


@pytest.fixture
def book(service):
    return service.book


def assign(book, label, name):
    sender = book.gradebook.directory.sender("hw", label)
    enrolment.assign(book.gradebook, sender, [book.people.find_one(name)], "tutor")
    book.catch_up()


def upload(service, outcome):
    ana, files = service.book.people.find_one("ana"), Sent("", outcome).files
    intake.record_upload(service.book, ana, files, "hw.ipynb", datetime.now(UTC))
    service.drain()


def exported(book):
    request = Request("tutor", book.assignment.root / "roster.csv", zero_missing=True)
    return {row[2]: row[-1] for row in rows(export(book, "canvas", request).content)[1:]}


def seen_by(book, name):
    grade = book.publication.grade_for(book.people.find_one(name))
    return grade and grade.total


def test_another_file_of_the_same_plain_name_is_not_the_same_students(service, book):
    take_in(service, [Sent("final", 9), Sent("lima_v1", 1)])
    assign(book, "final", "bo")
    assign(book, "lima_v1", "ana")
    for _ in range(2):
        take_in(service, [Sent("final", 3), Sent("lima_v1", 2)])
    take_in(service, [Sent("final", 9)])
    assert totals(book) == {"final": 9, "final (2)": 3, "lima_v1": 2}
    assert list(book.grades().unmatched) == ["final (2)"]


def test_files_with_the_handouts_name_stay_apart_until_they_are_matched(service, book):
    for outcome in 9, 3:
        take_in(service, [Sent("hw", outcome)])
    assert totals(book) == {"hw": 9, "hw (2)": 3}


def test_a_file_after_an_upload_needs_a_look_and_the_upload_can_be_sent_again(service, book):
    upload(service, 10)
    take_in(service, [Sent("ana", 3)])
    assert "two ways" in concerns.in_class(book.grades())["ana"]
    upload(service, 10)
    assert totals(book) == {"ana": 10}


def test_an_upload_can_be_found_by_its_name_at_once(service, book):
    take_in(service, [Sent("ana", 3)])
    staff_actions.undo_last_batch(book, "tutor")
    upload(service, 10)
    assert book.find(*totals(book)).attempts


def test_moving_work_to_another_student_is_listed_and_held(service, book):
    take_in(service, [Sent("final", 9)])
    assign(book, "final", "ana")
    book.publish("tutor")
    before = book.checkpoint()
    assign(book, "final", "bo")
    listed = next(summary.changes_after(book, before))
    assert "no longer the work of Ana Lima (ana), but of Bo Li (bo)" in listed
    assert (exported(book), seen_by(book, "ana")) == ({}, None)
    book.accept(book.history.revision, "tutor")
    assert exported(book) == {"ana": "0", "bo": "9"}


def test_a_published_grade_stands_when_its_batch_is_undone_and_other_work_comes(service, book):
    take_in(service, [from_canvas("boli", 4822, 5)])
    take_in(service, [from_canvas("limaana", 4821, 9)])
    book.publish("tutor")
    staff_actions.undo_last_batch(book, "tutor")
    assert (exported(book), seen_by(book, "ana")) == ({"bo": "5"}, 9)
    take_in(service, [Sent("ana", 2), Sent("bo", 6)])
    assert (exported(book), seen_by(book, "ana")) == ({}, 9)
    book.accept(book.history.revision, "tutor", ["limaana_4821"])
    assert (exported(book), seen_by(book, "bo")) == ({"ana": "2"}, 5)


def test_a_grade_that_goes_on_under_another_name_has_not_changed(service, book):
    take_in(service, [Sent("ana", 3)])
    first = book.gradebook.events.latest("hw", EventKind.BATCH)
    take_in(service, [from_canvas("limaana", 4821, 9)])
    assert book.history.changes([book.undo(first.id, "tutor")]) == []
    assert totals(book) == {"limaana_4821": 9}


def test_an_attempt_stays_aside_if_it_came_twice_and_one_batch_is_undone(service, book):
    for outcome in 3, 10:
        take_in(service, [Sent("ana", outcome)])
    batch, work = book.gradebook.events.latest("hw", EventKind.BATCH), book.find("ana")
    staff_actions.act_on_attempt(book, work, work.attempts[1].id, AttemptAction.SET_ASIDE, "tutor")
    take_in(service, [Sent("ana", 10), Sent("bo", 1)])
    book.undo(batch.id, "tutor")
    assert totals(book)["ana"] == 3


def test_a_merge_drops_nobody(service, book):
    take_in(service, [Sent("junk", 2)])
    enrolment.set_dropped(book.gradebook, book.people.find_one("junk"), True, "tutor")
    with pytest.raises(UserError, match="Bring them back first"):
        enrolment.merge(book.gradebook, *map(book.people.find_one, ("junk", "ana")), "tutor")


@pytest.mark.parametrize(
    ("first", "second", "emails"),
    [
        ("Al Wu,70001,typo@u.edu", "Al Wu,70001,wu@u.edu", ["wu@u.edu"]),
        ("Al Wu,70001,", "Al Wu,70001,\nAl Wu,,wu@u.edu", ["", "wu@u.edu"]),
        ("Jo Ng,jng,", "Jan Ng,,jng@law.u.edu", ["", "jng@law.u.edu"]),
    ],
)
def test_a_later_roster_sends_no_link_to_another_person(book, first, second, emails):
    for lines in first, second:
        add_roster(book, f"Name,ID,Email\n{lines}\n")
    assert [person.email for person in book.people][2:] == emails


def test_the_wrong_file_under_a_students_other_name_is_refused(service, book):
    take_in(service, [from_canvas("limaana", 4821, 9)])
    slides = Entry(PurePosixPath("slides.pdf"), 4, lambda: b"%PDF")
    with pytest.raises(UserError, match="does not look like work"):
        intake.check_batch(book, [RawSubmission("ana", (slides,), SubmissionSource())], "")
