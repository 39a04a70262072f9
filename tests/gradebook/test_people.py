"""One student is one person, whatever their rosters and their work call them."""

from datetime import UTC, datetime

import pytest

import kit
from autograder.course.assignment import Course
from autograder.errors import UserError
from autograder.gradebook import enrolment
from autograder.grading import intake
from autograder.submissions.source import SubmissionSource
from lms_kit import Sent, add_roster, configure, from_canvas, service_for, take_in, totals

NAMES = [f"{given} {family}" for given in ("Zoë", "Bo", "Al", "Ida") for family in ("Okafor", "Li", "Wu", "Ng", "Diaz", "Ra")]  # fmt: skip
PLAIN = "Name,Student No.,University Email\n" + "".join(
    f"{name},{70000 + n},s{n}@example.edu\n" for n, name in enumerate(NAMES)
)
CANVAS = "Student,ID,SIS Login ID,Section\n" + "".join(
    f'"{name.split()[1]}, {name.split()[0]}",{4801 + n},login{n},A\n'
    for n, name in enumerate(NAMES)
)
NAMESAKES = "name,username\nBo Li,bli1\nBo Li,bli2\nAl Wu,awu"


@pytest.fixture
def service(tmp_path):
    with service_for(configure(tmp_path)) as service:
        yield service


@pytest.fixture
def book(service):
    return service.book


def from_lms(lms, name, number, outcome):
    return Sent(f"{name}_{number}", outcome, SubmissionSource(lms, (str(number),), name))


def owner(book, student):
    graded = book.grades()
    return [person.student for person in graded.owners(graded.grades[student])]


def worksheet(*rows):
    header = "Identifier,Full name,Email address,Grade,Maximum grade,Last modified (grade)\n"
    return header + "".join(f"Participant {n},{name},{email},,10,-\n" for n, name, email in rows)


@pytest.mark.parametrize("rosters", [(PLAIN, CANVAS), (CANVAS, PLAIN), (PLAIN, PLAIN.upper())])
def test_a_second_roster_of_the_same_class_adds_nobody(service, book, rosters):
    take_in(service, [from_canvas("okaforzoe", 4801, 8)])
    for roster in rosters * 2:
        add_roster(book, roster)
    graded = book.grades()
    assert (len(book.people), len(graded.without_work), graded.unmatched) == (24, 23, {})


def test_a_namesake_in_another_section_is_another_person(book):
    add_roster(book, "name,email\nBo Li,bo1@example.edu")
    add_roster(book, "name,email\nBo Li,bo2@example.edu")
    first, second = book.people
    assert (first.is_expected_in("hw"), second.is_expected_in("hw")) == (True, True)
    assert book.people.candidates(second) == [first]


def test_work_from_the_lms_by_email_and_from_the_app_is_one_students(service, book):
    add_roster(book, CANVAS)
    take_in(service, [from_canvas("okaforzoe", 4801, 5)])
    take_in(service, [Sent("LOGIN0", 6)])
    assert totals(book) == {"okaforzoe_4801": 6}
    zoe = book.people.find_one("Zoë Okafor")
    intake.record_upload(book, zoe, Sent("", 7).files, "hw.ipynb", datetime.now(UTC))
    service.drain()
    (grade,) = book.grades().grades.values()
    assert (grade.student, grade.total, grade.attempts) == ("okaforzoe_4801", 7, 3)


def test_an_emailed_copy_of_older_work_changes_nothing(service, book):
    add_roster(book, CANVAS)
    for sent in (
        from_canvas("okaforzoe", 4801, 5),
        from_canvas("okaforzoe", 4801, 9),
        Sent("login0", 5),
    ):
        take_in(service, [sent])
    assert totals(book) == {"okaforzoe_4801": 9}


def test_a_second_moodle_worksheet_leaves_the_first_alone(tmp_path):
    configure(tmp_path)
    kit.write(tmp_path / "reference/lab/lab.py", kit.MASTER.partition("\n\n")[2])
    kit.write(tmp_path / "grading.yml", "seed: 1\nassignments: {hw: , lab: }")
    emails = "bo1@example.edu", "bo2@example.edu"
    for name, numbers in ("hw", (1, 2)), ("lab", (2, 1)):
        with service_for(Course.find(tmp_path).assignment(name)) as service:
            add_roster(service.book, worksheet(*zip(numbers, ["Bo Li"] * 2, emails, strict=True)))
            take_in(service, [from_lms("moodle", "Bo Li", n, n) for n in (1, 2)])
    for name, expected in ("hw", [1, 2]), ("lab", [2, 1]):
        with service_for(Course.find(tmp_path).assignment(name)) as service:
            graded, people = service.book.grades(), service.book.people
            assert [graded.of(people.find_one(each)).total for each in emails] == expected
            assert len(people) == 2


def test_namesakes_wait_for_staff_and_are_not_called_absent(service, book):
    add_roster(book, NAMESAKES)
    take_in(service, [from_canvas("libo", 1, 8), from_canvas("libo", 2, 9)])
    graded = book.grades()
    assert set(graded.unmatched) == {"libo_1", "libo_2"}
    absent = [
        each.student for each in graded.without_work if each.id not in graded.possible_senders
    ]
    assert absent == ["awu"]
    sender, bo = graded.unmatched["libo_2"].identities[0], book.people.find_one("bli2")
    enrolment.assign(book.gradebook, sender, [bo], "tutor")
    assert (owner(book, "libo_2"), list(book.grades().unmatched)) == (["bli2"], ["libo_1"])


def test_two_senders_of_one_name_are_not_both_the_one_on_the_roster(service, book):
    add_roster(book, PLAIN)
    take_in(service, [from_canvas("libo", 1, 8)])
    assert owner(book, "libo_1") == ["s7@example.edu"]
    take_in(service, [from_canvas("libo", 2, 9)])
    assert set(book.grades().unmatched) == {"libo_1", "libo_2"}


def test_what_staff_settled_holds_for_the_next_assignment_unless_it_was_a_file_name(tmp_path):
    configure(tmp_path)
    kit.write(tmp_path / "reference/lab/lab.py", kit.MASTER.partition("\n\n")[2])
    settings = "seed: 1\nassignments: {hw: {matches: {Bo Li_5: bli2, final: awu}}, lab: }"
    kit.write(tmp_path / "grading.yml", settings)
    for name in "hw", "lab":
        with service_for(Course.find(tmp_path).assignment(name)) as service:
            add_roster(service.book, NAMESAKES)
            take_in(service, [from_lms("brightspace", "Bo Li", 5, 8), Sent("final", 7)])
            found = owner(service.book, "Bo Li_5"), owner(service.book, "final")
        assert found == (["bli2"], ["awu" if name == "hw" else "final"])


def test_a_name_alone_shows_nobody_a_report_until_it_is_confirmed(service, book):
    add_roster(book, PLAIN)
    take_in(service, [from_canvas("okaforzoe", 4801, 8)])
    book.publish("tutor")
    zoe = book.people.find_one("70000")
    assert book.publication.grade_for(zoe) is None
    enrolment.confirm(book.gradebook, zoe.by_name, "tutor")
    assert book.publication.grade_for(book.people.find_one("70000")).total == 8


def test_merging_separating_and_dropping_can_each_be_taken_back(service, book):
    add_roster(book, NAMESAKES)
    take_in(service, [Sent("awu", 5)])
    take_in(service, [Sent("late_entry", 9)])
    find, gradebook = (lambda name: book.people.find_one(name)), book.gradebook
    enrolment.merge(gradebook, find("late_entry"), find("awu"), "tutor")
    assert totals(book) == {"awu": 9}
    enrolment.set_dropped(gradebook, find("awu"), True, "tutor")
    assert totals(book) == {}
    book.undo(gradebook.events.last_id(), "tutor")
    enrolment.separate(gradebook, [find("awu").identities[-1]], "tutor")
    assert (totals(book), book.grades().unmatched) == ({"awu": 5, "late_entry": 9}, {})
    book.undo(gradebook.events.last_id(), "tutor")
    assert totals(book) == {"awu": 9}


@pytest.mark.parametrize("which", [0, 1])
def test_rows_that_were_taken_for_one_person_can_be_separated(book, which):
    add_roster(book, "name,email\nBo Li,bo@example.edu")
    add_roster(book, "name,username\nBo Li,bli")
    (person,) = book.people
    enrolment.separate(book.gradebook, [person.identities[which]], "tutor")
    assert [each.student for each in book.people] == ["bo@example.edu", "bli"]


def test_the_wrong_roster_can_be_undone_and_uploads_outlive_it(service, book):
    add_roster(book, NAMESAKES)
    event = book.gradebook.events.last_id()
    al = book.people.find_one("awu")
    intake.record_upload(book, al, Sent("", 7).files, "hw.ipynb", datetime.now(UTC))
    service.drain()
    book.undo(event, "tutor")
    assert ([each.student for each in book.people], totals(book)) == (["awu"], {"awu": 7})
    add_roster(book, NAMESAKES)
    assert [len(each.identities) for each in book.people] == [1, 1, 2]


def test_a_team_has_one_grade_until_a_member_sends_their_own(tmp_path):
    with service_for(configure(tmp_path, "matches: {red: [bli1, awu]}")) as service:
        book = service.book
        add_roster(book, NAMESAKES)
        take_in(service, [Sent("red", 8)])
        assert owner(book, "red") == ["bli1", "awu"]
        take_in(service, [Sent("awu", 9)])
        assert (totals(book), owner(book, "red")) == ({"awu": 9, "red": 8}, ["bli1"])
        red = book.people.identities[book.grades().grades["red"].attempt.sender]
        refused = pytest.raises(UserError, enrolment.assign, book.gradebook, red, [], "tutor")
        assert refused.match("grading.yml, `assignments.hw.matches`")
