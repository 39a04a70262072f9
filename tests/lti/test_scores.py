"""Which scores reach the LMS, and that each does so once."""

import itertools
import time
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest

import kit
from autograder.gradebook import enrolment
from autograder.gradebook.adjustments import Excuse, Extension, Mark, Total, Withdrawal
from autograder.lti.delivery import Delivery
from autograder.results import PointScheme, TestSpec
from autograder.submissions.source import SubmissionSource
from lms_kit import TESTS, UNREADABLE, WITH_ESSAY, Sent, add_roster, from_canvas
from lti_kit import LOST, Canvas, Moodle, Reply
from web_kit import CLASS, Server, words

ON_TIME = datetime(2026, 3, 5, 9, 30, tzinfo=UTC)
LATE = ON_TIME + timedelta(days=1)
DUE = "due: 2026-03-05 23:59"


def work(login, outcome, time=ON_TIME):
    return Sent(login, outcome, SubmissionSource("blackboard", (f"{login}@example.edu",), "", time))


def published(here, *sent):
    here.ana, here.bo = here.lms.enrol(4821, "Ana Lima"), here.lms.enrol(4822, "Bo Li")
    here.lms.enrol(4823, "Cy Ng")
    here.read()
    here.take_in(*sent or (work("ana", 7), work("bo", 0)))
    here.book.publish("tutor")
    return here


def adjust(here, student, adjustment):
    here.book.adjust([(here.book.find(student).identity, adjustment)], "Changed", "tutor")


def regrade(here, *sent):
    here.take_in(*sent)
    here.book.accept(here.book.history.revision, "tutor")


def left_out(report):
    return {p.name or p.student: why for why, people in report.left_out.items() for p, _ in people}


def test_only_grades_that_students_can_see_are_sent_with_their_real_time(connected):
    here = published(connected())
    here.book.publication.hide("tutor")
    assert (here.send().arrived, here.lms.posts) == (0, [])
    here.book.publish("tutor")
    assert (here.send().arrived, here.lms.grades()) == (2, {"ana": 70, "bo": 0})
    assert {each["submitted"] for each in here.lms.results.values()} == {ON_TIME}
    asked = len(here.lms.requests)
    assert (here.send().arrived, len(here.lms.requests)) == (2, asked)


def test_a_change_is_sent_once_it_is_accepted_and_is_a_new_attempt_only_for_new_work(connected):
    here = published(connected())
    here.send()
    here.take_in(work("ana", 9, LATE))
    assert (left_out(here.send()), len(here.lms.posts)) == ({"Ana Lima": "change to accept"}, 2)
    here.book.accept(here.book.history.revision, "tutor")
    adjust(here, "bo", Total(here.book.find("bo").attempts[0].submission, 4, 10))
    here.send()
    assert here.lms.grades() == {"ana": 90, "bo": 40}
    assert [each["attempts"] for each in here.lms.results.values()] == [2, 1]


def test_work_with_no_time_is_not_made_late_by_being_sent(connected):
    here = published(connected(), Sent("ana@example.edu", 7))
    here.send()
    assert [(r["score"], r["attempts"]) for r in here.lms.results.values()] == [(7, 0)]


def test_what_is_not_final_is_named_and_not_sent(connected):
    here = connected(scheme=WITH_ESSAY)
    published(here, work("ana", 7), work("bo", UNREADABLE), work("cy", 5), work("zed", 5))
    adjust(here, "cy", Extension(datetime.now(UTC) + timedelta(days=1)))
    assert left_out(here.send()) == {
        "Ana Lima": "waiting for a mark",
        "Bo Li": "unreadable",
        "Cy Ng": "with an extension that is still running",
        "zed": "not in a course of the LMS that has this assignment",
    }
    assert here.lms.posts == []


def test_work_that_only_a_name_ties_to_a_student_waits_for_staff(connected):
    here = published(connected(), Sent("Ana Lima", 7))
    assert "by name alone" in left_out(here.send())["Ana Lima"]
    enrolment.confirm(here.book.gradebook, here.book.find("ana").senders, "tutor")
    here.send()
    assert here.lms.grades() == {"ana": 70}


def test_a_grade_that_is_taken_away_here_is_not_cleared_there(connected):
    here = published(connected())
    here.send()
    adjust(here, "ana", Excuse())
    ((_, still),) = here.send().left_out["excused here"]
    assert (str(still), len(here.lms.posts)) == ("7 / 10", 2)


@pytest.mark.parametrize(
    ("kind", "setting", "late_score"),
    [
        (Canvas, "", None),
        (Canvas, "canvas_deducts: false", 60),
        (Canvas, "canvas_deducts: true", 70),
        (Moodle, "", 60),
        (Moodle, "moodle_deducts: true", None),
    ],
)
def test_lateness_costs_once(connected, kind, setting, late_score):
    here = connected(kind, DUE, f"late: {{percent_per_day: 10, {setting}}}")
    report = published(here, work("ana", 7, LATE), work("bo", 5)).send()
    assert (here.lms.grades().get("ana"), here.lms.grades()["bo"]) == (late_score, 50)
    assert ("`canvas_deducts`" in left_out(report).get("Ana Lima", "")) == (late_score is None)


@pytest.mark.parametrize("kind", [Canvas, Moodle])
def test_a_grade_that_was_entered_in_the_lms_stays_until_staff_replace_it(connected, kind):
    here = published(connected(kind))
    here.lms.grade_by_hand(here.ana, 0, "See me.")
    (stale,) = here.send().conflicts
    here.lms.grade_by_hand(here.ana, 55, "See me.")
    here.delivery.overrule({stale.id})
    (conflict,) = here.send().conflicts
    assert (str(conflict.theirs), here.lms.grades()["ana"]) == ("55 / 100", 55)
    here.delivery.overrule({conflict.id})
    assert (here.send().arrived, here.lms.grades()["ana"]) == (2, 70)
    assert here.lms.results[here.lms.sub(here.ana)]["comment"] == "See me."
    assert ("comment" in here.lms.posts[-1]) == (kind is Moodle)


@pytest.mark.parametrize("kind", [Canvas, Moodle])
@pytest.mark.parametrize("was_sent", [True, False])
def test_an_excuse_or_a_lone_comment_in_the_lms_stays_until_replaced(connected, kind, was_sent):
    here = published(connected(kind), work("ana", 7))
    if was_sent:
        here.send()
        here.lms.results[here.lms.sub(here.ana)]["time"] = 0
    here.lms.grade_by_hand(here.ana, None, "Excused: in hospital.")
    regrade(here, work("ana", 9, LATE))
    (conflict,) = here.send().conflicts
    assert (conflict.theirs, here.lms.grades(), len(here.lms.posts)) == (None, {}, was_sent)
    here.delivery.overrule({conflict.id})
    assert (here.send().arrived, here.lms.grades()) == (1, {"ana": 90})


@pytest.mark.parametrize("typed", [55, None])
def test_a_score_that_moodle_hides_under_an_override_has_not_arrived(connected, typed):
    here = published(connected(Moodle), work("ana", 7))
    here.lms.grade_by_hand(here.ana, typed, "See me.", is_override=True)
    here.delivery.overrule({each.id for each in here.send().conflicts})
    for _ in range(2):
        report = here.send()
        assert (report.arrived, len(report.conflicts), len(here.lms.posts)) == (0, 1, 1)
    here.lms.end_override(here.ana)
    assert (here.send().arrived, here.lms.grades(), len(here.lms.posts)) == (1, {"ana": 70}, 1)


def test_two_servers_on_one_gradebook_send_each_score_once(connected):
    here = published(connected())
    other, faults = Delivery(here.book.gradebook.db, here.tool.keys), []

    def send_from_the_other():
        other.send(here.book, lambda: False)
        faults.append(other.fault)

    here.delivery.send(here.book, send_from_the_other)  # once the first has read the column
    send_from_the_other()
    assert (["Another" in each for each in faults], len(here.lms.posts)) == ([True, False], 2)


@pytest.mark.parametrize(
    ("due", "sender", "why"),
    [
        ("due: 2099-01-01 12:00", "bo", "a deadline that has not passed"),
        (DUE, "zed", "under another name"),
    ],
)
def test_zero_is_not_offered_for_somebody_who_may_yet_have_work(connected, due, sender, why):
    report = published(connected(Canvas, due), work("ana", 7), work(sender, 5)).send()
    assert (report.missing, why in left_out(report)["Cy Ng"]) == ({}, True)


def test_zero_is_not_offered_for_somebody_who_could_not_come_in(connected):
    here = connected(Canvas, DUE)
    add_roster(here.book, "name\nCy Ng\n")
    report = published(here).send()
    assert (report.missing, "confirm it under LMS" in left_out(report)["Cy Ng"]) == ({}, True)


def test_those_who_sent_nothing_are_named_and_get_zero_only_from_staff(connected):
    here = connected(Canvas, DUE, "late: {percent_per_day: 10, canvas_deducts: false}")
    for number, name in enumerate(["Dee Oh", "Eli Ra", "Flo Su"]):
        here.lms.enrol(number + 1, name)
    published(here, work("ana", 7, LATE))
    adjust(here, "dee", Excuse())
    adjust(here, "eli", Extension(datetime.now(UTC) + timedelta(days=1)))
    missing = {each.name: number for number, each in here.send().missing.items()}
    assert (sorted(missing), here.lms.grades()) == (["Bo Li", "Cy Ng", "Flo Su"], {"ana": 60})
    everyone_but_cy = [each.id for each in here.book.people if each.name != "Cy Ng"]
    with Server(here.book.assignment.root) as server:
        page = words(server.staff.submit(f"{CLASS}/zero", person=everyone_but_cy))
        assert "Handed in nothing (1)" in page
        assert "give that extension here too. Ana Lima" in page
        kit.eventually(lambda: len(here.lms.posts) == 3)
    assert here.lms.grades() == {"ana": 60, "bo": 0, "flo": 0}
    assert [each["attempts"] for each in here.lms.results.values()] == [1, 0, 0]


@pytest.mark.parametrize("kind", [Canvas, Moodle])
@pytest.mark.parametrize("points", [0, 5])
def test_a_score_whose_answer_was_lost_is_not_sent_again(connected, kind, points):
    bonus = PointScheme(TESTS, manual=(TestSpec("bonus", "bonus", "", 5, is_extra=True),))
    here = published(connected(kind, scheme=bonus), work("ana", 7))
    adjust(here, "ana", Mark(here.book.find("ana").attempts[0].submission, "bonus", points, 5, ""))
    here.lms.trouble = lambda _, path: path.endswith("scores") and LOST
    assert "could not be reached" in here.send().fault
    assert (here.send().arrived, here.delivery.fault, len(here.lms.posts)) == (1, "", 1)


@pytest.mark.parametrize("trouble", [LOST, Reply(503)])
def test_a_change_that_is_undone_before_its_answer_is_not_left_there_unseen(connected, trouble):
    here = published(connected(), work("ana", 7))
    here.send()
    here.lms.trouble = lambda _, path: path.endswith("scores") and trouble
    adjust(here, "ana", Total(here.book.find("ana").attempts[0].submission, 9, 10))
    here.send()
    adjust(here, "ana", Withdrawal("total"))
    report = here.send()
    found = report.arrived, [str(each.theirs) for each in report.conflicts], len(here.lms.posts)
    assert found == ((0, ["9 / 10"], 2) if trouble == LOST else (1, [], 1))


def test_moodle_gets_a_second_score_once_its_second_is_over(connected):
    here = published(connected(Moodle), work("ana", 7))
    here.send()
    (result,) = here.lms.results.values()
    result["time"] = time.time() + 60
    regrade(here, work("ana", 9, LATE))
    assert "409" in here.send().fault
    result["time"] = 0
    assert (here.send().arrived, here.lms.grades()) == (1, {"ana": 90})


def test_a_refusal_is_shown_and_holds_up_nobody_else(connected):
    here = published(connected())
    here.lms.is_published = False
    assert left_out(here.send())["Bo Li"].endswith("422: This assignment is still unpublished")
    here.lms.is_published, here.ana.role = True, "observer"
    report = here.send()
    assert (list(left_out(report)), report.arrived, report.fault) == (["Ana Lima"], 1, "")


@pytest.mark.parametrize("failure", [Reply(500), Reply(429), Reply(403, "Rate Limit Exceeded")])
def test_a_score_that_always_fails_does_not_keep_back_the_rest(connected, failure):
    here = published(connected())
    take = here.lms.take_score

    def take_all_but_anas(score):
        if score["scoreGiven"] == 7:
            raise failure
        take(score)

    here.lms.take_score = take_all_but_anas
    assert [here.send().waiting for _ in range(2)] == [2, 1]
    assert (str(failure.status) in here.delivery.fault, here.lms.grades()) == (True, {"bo": 0})


def test_a_column_follows_the_assignment_that_is_chosen_for_it(connected):
    here = published(connected())
    here.lms.tag = "other"
    here.read()
    assert (here.send().arrived, here.lms.posts) == (0, [])
    here.launch(here.ana)  # whose link says `hw`, though the tag has not followed
    here.read()
    assert here.send().arrived == 2


def test_2000_scores_arrive_exactly_once_through_an_outage_and_a_killed_server(connected):
    here = connected()
    lms, root = here.lms, here.book.assignment.root
    users = [lms.enrol(10_000 + n, f"S{n} Family{n}") for n in range(2000)]
    here.read()
    here.take_in(*(from_canvas(u.login, u.number, u.number % 11, time=ON_TIME) for u in users))
    tries, is_down = itertools.count(1), False

    def trouble(_method, path):
        nonlocal is_down
        if is_down:
            return Reply(503, "<html>Down for maintenance</html>")
        match next(tries) if path.endswith("scores") else None:
            case 310:
                return LOST
            case 710:
                is_down = True
                return LOST
            case 1210:
                server.process.kill()
        return None

    lms.trouble = trouble
    with Server(root) as server:
        server.staff.submit(f"{CLASS}/publish").raise_for_status()
        kit.eventually(lambda: is_down and lms.requests[-1][1] == "/token", 240)
        page = words(server.staff.get(f"{CLASS}/publish"))
        assert "708 scores have arrived, and 1292 not yet. Data &lt;8&gt;: The LMS" in page
        assert "have not reached the LMS" in server.staff.get("/staff").text
        is_down = False
        server.process.wait(240)
        server.start()
        kit.eventually(lambda: len(lms.posts) >= 2000, 240)
        kit.eventually(lambda: "2000 scores have" in words(server.staff.get(f"{CLASS}/publish")))
        assert set(Counter(score["userId"] for score in lms.posts).values()) == {1}
        assert lms.grades() == {user.login: 10 * (user.number % 11) for user in users}

        here.take_in(from_canvas("s0", 10_000, 10, time=LATE))
        assert kit.autograder("accept", "hw", "--yes", cwd=root).returncode == 0
        kit.eventually(lambda: lms.grades()["s0"] == 100)
    assert (len(lms.posts), server.errors) == (2001, "")
