"""No grade changes unseen, and nothing that staff do is final."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest

from autograder.errors import UserError
from autograder.gradebook import staff_actions
from autograder.gradebook.adjustments import Mark, Override, Total
from autograder.gradebook.book import open_book
from autograder.gradebook.staff_actions import AttemptAction
from autograder.grading import regrading, service
from autograder.reports import concerns, words
from autograder.results import PointScheme
from autograder.submissions.source import SubmissionSource
from lms_kit import (
    TESTS,
    WITH_ESSAY,
    Sent,
    configure,
    record,
    service_for,
    take_in,
    totals,
    with_essay,
)

CLASS = Sent("ann", 8), Sent("bo", 6)


def adjust(book, student, kind, *facts):
    grade = book.grades().grades[student]
    return book.adjust(
        [(grade.attempt.sender, kind(grade.attempt.submission, *facts))], "", "tutor"
    )


def changes(book):
    events = book.gradebook.events.after(book.opened_after.event, "hw")
    return list(map(words.change, book.history.changes(each.id for each in events)))


def official(book):
    return {s: (each.total, each.state) for s, each in book.official_grades().grades.items()}


@pytest.fixture
def assignment(tmp_path):
    return record(tmp_path, CLASS, scheme=WITH_ESSAY)


@pytest.mark.parametrize("maximum", [3, 10])
def test_a_new_maximum_flags_a_mark_and_brings_back_no_older_one(assignment, maximum):
    with open_book(assignment) as book:
        for points in 1, 3.5:
            adjust(book, "ann", Mark, "essay", points, 5)
    with service_for(assignment, with_essay(maximum)) as changed:
        take_in(changed, CLASS[1:])
        ann = changed.book.grades().grades["ann"]
        assert (ann.total, ann.state) == (8, "waiting for a mark")
        assert concerns.about(ann) == "`essay` has another maximum since its mark of 3.5 out of 5."
        assert changes(changed.book) == ["ann: 11.5 / 15 -> 8 / 10 (essay 3.5 -> none)"]
        staff_actions.carry_marks(changed.book, "essay", "essay", scale=True, actor="tutor")
        assert totals(changed.book)["ann"] == 8 + 0.7 * maximum


def test_a_lower_maximum_flags_an_override_and_brings_back_no_older_one(assignment):
    with open_book(assignment) as book:
        for points in 1, 9:
            adjust(book, "ann", Override, "q", points, 10, 8)
        adjust(book, "bo", Total, 14, 15)
    halves = PointScheme(tuple(replace(each, points=0.5) for each in TESTS))
    with service_for(assignment, halves) as changed:
        take_in(changed, CLASS)
        grades = changed.book.grades().grades.values()
    assert [(each.overrides, each.set_total, each.state) for each in grades] == [({}, None, "answer changed")] * 2  # fmt: skip


def test_a_renamed_question_says_what_became_of_its_marks(assignment):
    with open_book(assignment) as book:
        adjust(book, "ann", Mark, "essay", 4, 5, "Good.")
    with service_for(assignment, with_essay(name="prose")) as changed:
        take_in(changed, CLASS)
        book = changed.book
        why = "`essay` is no longer a question, so its mark of 4 does not count."
        assert concerns.in_class(book.grades()) == {"ann": why}
        staff_actions.carry_marks(book, "essay", "prose", scale=False, actor="tutor")
        ann = book.grades().grades["ann"]
    assert (ann.total, ann.marks["prose"].comment, ann.stale) == (12, "Good.", ())


def test_new_tests_reach_everyone_from_their_stored_files(assignment):
    with service_for(assignment, WITH_ESSAY, deduct=1) as changed:
        take_in(changed, [Sent("late", 5)])
        assert totals(changed.book) == {"ann": 7, "bo": 5, "late": 4}
        assert changes(changed.book) == ["ann: 8 / 10 -> 7 / 10 (q 8 -> 7)", "bo: 6 / 10 -> 5 / 10 (q 6 -> 5)"]  # fmt: skip


def test_new_packages_leave_the_others_grades_alone(assignment, monkeypatch):
    monkeypatch.setattr(service, "environment_hash", lambda python: "with one more package")
    with service_for(assignment, WITH_ESSAY) as upgraded:
        before = official(upgraded.book)
        take_in(upgraded, [Sent("late", 5)])
        assert official(upgraded.book) == before | {"late": (5, "waiting for a mark")}
        assert upgraded.book.gradebook.db.value("SELECT count(*) FROM results") == 3


def test_a_service_whose_tests_were_replaced_stores_nothing(assignment):
    with service_for(assignment, WITH_ESSAY) as old:
        old.prepare()
        with service_for(assignment, WITH_ESSAY, deduct=1) as new:
            new.prepare()
            pytest.raises(service.TestsReplaced, old.drain)
            new.drain()
            assert totals(new.book) == {"ann": 7, "bo": 5}


def test_a_published_grade_changes_only_when_staff_accept_the_list(tmp_path):
    with open_book(assignment := record(tmp_path, CLASS)) as book:
        book.publish("tutor")
    with service_for(assignment, deduct=1) as changed:
        book = changed.book
        take_in(changed, [Sent("late", 5)])
        book.publish("tutor")  # a second click
        held = {
            "ann": (8, "change to accept"),
            "bo": (6, "change to accept"),
            "late": (4, "graded"),
        }
        assert official(book) == held
        seen = book.history.revision
        adjust(book, "ann", Override, "q", 10, 10, 7)
        assert official(book) == held
        pytest.raises(UserError, book.accept, seen, "tutor").match("More has changed")
        assert book.accept(book.history.revision, "tutor") == 2
        adjust(book, "bo", Total, 9, 10)
        assert official(book) == {"ann": (10, "graded"), "bo": (9, "set by hand"), "late": (4, "graded")}  # fmt: skip


def test_an_edit_of_the_deadline_is_an_event_and_is_held_too(tmp_path):
    sent = Sent("ann", 8, SubmissionSource("blackboard", ("ann",), "", datetime(2026, 3, 3, 9)))
    with open_book(record(tmp_path, [sent])) as book:
        book.publish("tutor")
    lines = "due: 2026-03-02 12:00", "late: {percent_per_day: 10}"
    with open_book(configure(tmp_path, *lines)) as book:
        assert book.gradebook.events.of("hw")[0].summary == "grading.yml changed: due, late"
        assert changes(book) == ["ann: 8 / 10 -> 7 / 10 (late penalty 0 -> 1)"]
        assert official(book) == {"ann": (8, "change to accept")}


def test_any_batch_can_be_undone_restored_or_given_again(tmp_path):
    with service_for(configure(tmp_path)) as grader:
        book, events = grader.book, grader.book.gradebook.events
        take_in(grader, CLASS)
        first = events.latest("hw", "batch").id
        take_in(grader, [CLASS[0], Sent("cy", 3)])
        undo = book.undo(first, "tutor")
        assert totals(book) == {"ann": 8, "cy": 3}  # ann's came in the second batch too
        pytest.raises(UserError, book.undo, first, "tutor").match("undone already")
        book.undo(undo, "tutor")
        staff_actions.undo_last_batch(book, "tutor")
        assert totals(book) == {"ann": 8, "bo": 6}
        take_in(grader, [Sent("cy", 3)])
        assert totals(book) == {"ann": 8, "bo": 6, "cy": 3}


def test_a_chosen_attempt_counts_until_a_new_one_comes(tmp_path):
    with service_for(configure(tmp_path)) as grader:
        book = grader.book

        def act(action, number):
            work = book.find("ann")
            staff_actions.act_on_attempt(book, work, work.attempts[number - 1].id, action, "tutor")
            return totals(book)

        for points in 8, 0:
            take_in(grader, [Sent("ann", points)])
        assert "an earlier one earned points" in concerns.in_class(book.grades())["ann"]
        assert act(AttemptAction.CHOOSE, 1) == {"ann": 8}
        take_in(grader, [Sent("ann", 0), Sent("bo", 1)])
        assert totals(book) == {"ann": 8, "bo": 1}
        take_in(grader, [Sent("ann", 5)])
        assert totals(book)["ann"] == 5
        assert [act(AttemptAction.SET_ASIDE, n).get("ann") for n in (3, 1, 2)] == [8, 0, None]
        assert act(AttemptAction.RESTORE, 3)["ann"] == 5


def test_more_time_for_one_student_outlasts_the_next_runs(tmp_path):
    with service_for(record(tmp_path, CLASS)) as grader:
        book, requests = grader.book, grader._backend.requests
        regrading.regrade(book, "tutor", [book.find("ann")], seconds=60)
        grader.drain()
        regrading.regrade(book, "tutor", seconds=20)
        grader.drain()
        regrading.regrade(book, "tutor")
        grader.drain()
    assert sorted((each.seconds or 0, each.min_seconds) for each in requests) == [
        *[(0, 20), (0, 60)],
        *[(20, 20), (20, 60), (60, 60)],
    ]


def test_an_attempt_after_publication_meets_fresh_inputs_and_is_flagged(tmp_path):
    def at(points, time):
        return Sent("ann", points, SubmissionSource("blackboard", ("ann",), "", time))

    with service_for(configure(tmp_path)) as grader:
        take_in(grader, [at(5, datetime(2026, 3, 1))])
        grader.book.publish("tutor")
        grader.book.publication.reopen("tutor")
        take_in(grader, [at(6, datetime(2026, 3, 2))])  # made before, and downloaded after
        for points in 9, 10:
            take_in(grader, [at(points, datetime.now(UTC))])
        variants = [each.variant for each in grader._backend.requests]
        assert (variants[:2], len(set(variants))) == ([0, 0], 3)
        assert "after reports were published" in concerns.in_class(grader.book.grades())["ann"]
