"""The roster follows the LMS's members, and each is one person."""

import threading

import pytest

from autograder.gradebook import enrolment
from autograder.lti import http, members
from autograder.web.auth import person_of
from lms_kit import add_roster, from_canvas
from lti_kit import Canvas, Moodle, Reply

NAMES = "Ana Lima", "Bo Li", "Cy Ng", "Dee Oh"


def enrol(lms):
    return [lms.enrol(4821 + n, name) for n, name in enumerate(NAMES)]


def present(here):
    return sorted(person.name for person in here.book.people if not person.is_dropped)


def person(here, user):
    return person_of(here.book.gradebook, here.launch(user))


@pytest.mark.parametrize("kind", [Canvas, Moodle])
def test_every_page_is_read_and_reading_again_changes_nothing(connected, kind):
    here = connected(kind)
    here.lms.enrol(1, "Ida Roy", "instructor")
    users = [here.lms.enrol(5000 + n, f"S{n} Family{n}") for n in range(120)]
    assert (here.read(), present(here)) == ("", sorted(user.name for user in users))
    before = here.book.checkpoint()
    here.read()
    assert (person(here, users[-1]).name, here.book.checkpoint()) == ("S119 Family119", before)


@pytest.mark.parametrize("kind", [Canvas, Moodle])
def test_late_enrolments_drops_and_returns(connected, kind):
    here = connected(kind)
    ana, bo, *_ = enrol(here.lms)
    here.read()
    assert person(here, here.lms.enrol(4830, "Eli Ra")).name == "Eli Ra"
    here.lms.unenrol(bo)
    enrolment.set_dropped(here.book.gradebook, person(here, ana), True, "tutor")
    here.read()
    assert (present(here), person(here, ana)) == (["Cy Ng", "Dee Oh", "Eli Ra"], None)
    here.lms.enrol(bo.number, bo.name)
    here.read()
    assert present(here) == ["Bo Li", "Cy Ng", "Dee Oh", "Eli Ra"]


def test_the_end_of_term_drops_nobody(connected):
    here = connected()
    enrol(here.lms)
    here.read()
    here.lms.users.clear()
    assert "no longer lists 4 of the 4 students" in here.read()
    assert present(here) == list(NAMES)


def test_somebody_who_launches_while_the_list_is_read_stays(connected):
    here = connected(Moodle)
    *_, dee = enrol(here.lms)
    here.lms.unenrol(dee)
    here.lms.trouble = lambda _, path: path == "/members" and here.launch(dee)
    here.read()
    assert present(here) == list(NAMES)


def test_a_student_of_two_courses_stays_while_either_has_them(connected):
    here = connected()
    ana, *_ = enrol(here.lms)
    with Moodle() as other:
        second = here.connect(other)
        other.enrol(7, ana.name)
        here.read()
        here.tool.sync.read(second)
        here.lms.unenrol(ana)
        here.read()
        assert present(here) == list(NAMES)
        other.users.clear()
        here.tool.sync.read(second)
    assert present(here) == list(NAMES[1:])


@pytest.mark.parametrize("has_link", [True, False])
def test_canvass_downloads_and_gradebook_know_the_same_person(connected, has_link):
    here = connected()
    here.lms.tag = "hw" if has_link else ""
    ana = here.lms.enrol(4821, "Nita Lima", email="n@example.com")
    here.take_in(from_canvas("limaana", 4821, 7))
    here.read()
    add_roster(here.book, 'Student,ID,SIS Login ID,Section\n"Lima, Ana",4821,al7,A\n')
    if not has_link:  # so that only a launch gives Canvas's own id
        here.launch(ana)
    (only,) = here.book.people
    assert (only.by_name, here.book.grades().of(only).total) == (set(), 7)
    assert person(here, ana) == only


def test_a_link_that_canvas_will_not_answer_about_does_not_cost_the_roster(connected):
    here = connected()
    enrol(here.lms)
    replies = iter(
        [None, Reply(400, {"errors": {"message": "Requested ResourceLink was not found"}})]
    )
    here.lms.trouble = lambda _, path: path == "/members" and next(replies)
    assert (here.read(), present(here)) == ("", list(NAMES))


def test_a_match_by_name_alone_waits_for_staff(connected):
    here = connected(Moodle)
    add_roster(here.book, "name\nAna Lima\n")
    assert person(here, ana := here.lms.enrol(7, "Ana Lima")) is None
    ((row, owner),) = members.unconfirmed(here.book.people)
    enrolment.confirm(here.book.gradebook, [row.id], "tutor")
    assert person(here, ana).id == owner.id


@pytest.mark.parametrize("is_known", [True, False])
def test_a_classmates_name_and_email_do_not_make_somebody_them(connected, is_known):
    here = connected(Moodle)
    add_roster(here.book, "name,email\nAna Lima,ana@example.edu\n")
    ana = here.lms.enrol(7, "Ana Lima")
    own = person(here, ana)
    if is_known:
        here.launch(here.lms.enrol(8, "Mal Ory"))
    twin = here.lms.enrol(8, "Ana Lima")
    here.read()
    assert person(here, twin).id != own.id == person(here, ana).id


def test_staff_who_leave_the_course_are_signed_out(connected):
    here = connected()
    accounts = here.book.gradebook.accounts
    sam, tess = here.lms.enrol(2, "Sam", "assistant"), here.lms.enrol(3, "Tess", "assistant")
    here.read()
    sessions = [accounts.start_session(here.launch(each)) for each in (sam, tess)]
    here.lms.unenrol(sam)
    here.read()
    assert [bool(accounts.by_session(each)) for each in sessions] == [False, True]


def test_staff_who_came_and_went_between_two_lists_are_signed_out(connected):
    here = connected()
    accounts = here.book.gradebook.accounts
    session = accounts.start_session(here.launch(sam := here.lms.enrol(2, "Sam", "assistant")))
    here.lms.unenrol(sam)
    here.read()
    assert accounts.by_session(session) is None


def test_only_moodles_list_of_members_makes_somebody_an_instructor(connected):
    here = connected(Moodle)
    staff = here.lms.enrol(2, "Sam Fox", "assistant"), here.lms.enrol(3, "Ida Roy", "instructor")
    here.lms.trouble = lambda _, path: path == "/members" and Reply(401)
    assert [here.launch(each).role for each in staff] == ["assistant", "assistant"]
    here.lms.trouble = lambda *_: None
    assert [here.launch(each).role for each in staff] == ["assistant", "instructor"]


def test_moodles_non_editing_teacher_does_not_stay_on_the_roster(connected):
    here = connected(Moodle)
    enrol(here.lms)
    assert here.launch(here.lms.enrol(2, "Sam Fox", "assistant")).role == "assistant"
    here.read()
    assert present(here) == list(NAMES)


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        (lambda _, other: Reply(200, {"members": []}, Link=f"<{other}/members>; rel=next"), "not called"),
        (lambda _, other: Reply(302, Location=f"{other}/members"), "redirect"),
        (lambda own, _: Reply(200, {"members": []}, Link=f'<{own}/members>; rel="next"'), "no last page"),
        (lambda *_: Reply(200, "<html>Maintenance</html>"), "could not be read"),
        (lambda *_: Reply(200, {"error": "busy"}), "could not be read"),
        (lambda *_: Reply(500), "answered 500"),
    ],
)  # fmt: skip
def test_a_list_that_is_not_whole_changes_nothing_and_leads_nowhere_else(connected, reply, why):
    here = connected()
    here.lms.enrol(4821, "Ana Lima")
    here.read()
    with Canvas() as other:
        answer = reply(here.lms.address, other.address)
        here.lms.trouble = lambda _, path: path == "/members" and answer
        assert why in here.read()
        assert (present(here), other.requests) == (["Ana Lima"], [])


def test_an_lms_that_never_answers_is_given_up_on(connected, monkeypatch):
    here, released = connected(), threading.Event()
    monkeypatch.setattr(http, "TIMEOUT", 0.05)
    here.lms.trouble = lambda *_: released.wait(30) and Reply(503)
    assert "could not be reached" in here.read()
    released.set()
