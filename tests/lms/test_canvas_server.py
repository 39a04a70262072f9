"""`canvas fetch` and `canvas push`, over HTTP."""

import io
import logging
from datetime import datetime

import fake_canvas
import pytest
import typer
from fake_canvas import HANG, TOKEN

import kit
from autograder.cli.canvas import fetch, push
from autograder.errors import UserError
from autograder.gradebook.book import open_book
from autograder.lms import canvas_http
from autograder.lms.systems import READERS
from autograder.submissions.discovery import discover
from kit import ANSWER, DOUBLE, ipynb
from lms_kit import UNREADABLE, Sent, class_grades, configure, from_canvas, record

LATE = "due: 2026-03-02 12:00", "late: {percent_per_day: 10}"
BEFORE = {1: None, 2: 3.0, 3: 5.0, 4: None, 5: None}
AFTER = BEFORE | {1: 16, 2: 10}
CLASS = [
    from_canvas("okaforzoë", 1, 8),
    from_canvas("libo", 2, 6, time=datetime(2026, 3, 2, 13)),
    from_canvas("wual", 3, UNREADABLE),
    from_canvas("diazeva", 4, 9),
]


@pytest.fixture
def canvas(monkeypatch):
    monkeypatch.setenv("CANVAS_TOKEN", TOKEN)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(canvas_http, "PAUSES", (0, 0, 0))
    with fake_canvas.running() as canvas:
        names = "Okafor, Zoë", "Li, Bo", "Wu, Al", "Diaz, Eva", "Ng, Ida"
        for user, name in enumerate(names, 1):
            canvas.enrol(user, name, score=BEFORE[user], excused=user == 4)
        yield canvas


@pytest.fixture
def send(canvas, tmp_path):
    assignment = record(tmp_path, CLASS, *LATE)
    defaults = {"zero_missing": False, "feedback": True, "ask": False}
    return lambda **options: push(assignment, canvas.address, **defaults | options)


def test_fetch_grade_and_push(canvas, tmp_path):
    configure(tmp_path, *LATE)
    canvas.submit(1, "2026-03-01T09:00:00Z", "hw.ipynb", ipynb(ANSWER))
    canvas.submit(1, "2026-03-02T11:30:00Z", "hw-1.ipynb", ipynb(DOUBLE, ANSWER))
    canvas.submit(5, "2026-03-02T10:30:00Z", "../../2_hw.ipynb", ipynb(DOUBLE))
    for command in [
        ("canvas", "fetch", canvas.address, "class"),
        ("grade", "hw", "class"),
        ("canvas", "push", "hw", canvas.address, "--yes"),
    ]:
        done = kit.autograder(*command, cwd=tmp_path)
        assert (done.returncode, done.stderr) == (0, "")
    assert canvas.scores() == BEFORE | {1: 18, 5: 13.33}
    assert canvas.comments() == [1, 0, 0, 0, 1]
    assert "This came 1 day late" in canvas.uploads[0][1]
    assert canvas.storage_tokens == []
    assert not any(TOKEN.encode() in p.read_bytes() for p in tmp_path.rglob("*") if p.is_file())


def test_a_push_shows_the_changes_and_asks(canvas, send, capsys, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("\n"))
    pytest.raises(typer.Abort, send, ask=True)
    said = capsys.readouterr().out
    assert "HW: 1 new, 1 changed, 0 unchanged." in said
    assert "Li, Bo (2): 3 -> 10" in said
    assert "Send 2 grades and 2 feedback pages to Canvas?" in said
    assert canvas.writes == []


@pytest.mark.parametrize("confirms_uploads", [True, False])
def test_a_second_push_sends_nothing(canvas, send, confirms_uploads, caplog):
    caplog.set_level(logging.DEBUG)
    canvas.confirms_uploads = confirms_uploads
    send()
    canvas.writes.clear()
    send()
    assert (canvas.scores(), canvas.comments(), canvas.writes) == (AFTER, [1, 1, 0, 0, 0], [])
    assert TOKEN[-4:] not in caplog.text


def test_a_change_to_a_pushed_grade_waits_to_be_accepted(canvas, send, tmp_path, capsys):
    send()
    assignment = record(
        tmp_path, [from_canvas("okaforzoë", 1, 3), from_canvas("ngida", 5, 5)], *LATE
    )
    send()
    assert canvas.scores() == AFTER | {5: 10}
    assert "change to accept" in capsys.readouterr().out
    with open_book(assignment) as book:
        assert (book.publication.event, book.publication.is_visible) == (None, False)
        book.publish("tutor")  # which accepts nothing
        assert book.accept(book.history.revision, "tutor") == 1
    send()
    assert canvas.scores() == AFTER | {1: 6, 5: 10}


def test_zeros_and_no_feedback(canvas, send):
    send(zero_missing=True, feedback=False)
    assert (canvas.scores(), sum(canvas.comments())) == (AFTER | {5: 0}, 0)


@pytest.mark.parametrize("request_", ["page=2", "update_grades", "progress", "/upload", "PUT"])
@pytest.mark.parametrize("reply", [(429, b"", {}), (403, b"403 (Rate Limit Exceeded)", {})])
def test_throttling_is_waited_out(canvas, send, request_, reply):
    canvas.troubles = [(request_, reply)] * 2
    send()
    assert (canvas.scores(), canvas.comments(), canvas.troubles) == (AFTER, [1, 1, 0, 0, 0], [])


def test_a_timeout_repeats_a_read_and_never_a_comment(canvas, send, monkeypatch):
    monkeypatch.setattr(canvas_http, "TIMEOUT", 2)
    canvas.troubles = [("page=2", HANG), ("page=4", (502, b"", {})), ("PUT", HANG)]
    send()
    assert (canvas.scores(), canvas.comments(), canvas.troubles) == (AFTER, [1, 1, 0, 0, 0], [])


def test_a_partly_applied_job_is_reported_and_finished_later(canvas, send, capsys):
    canvas.unknown = {2}
    pytest.raises(UserError, send).match("Run this again")
    assert "does not show the grade for (1):\n  Li, Bo (2)" in capsys.readouterr().out
    assert (canvas.scores(), canvas.comments()) == (BEFORE | {1: 16}, [1, 0, 0, 0, 0])
    canvas.unknown = set()
    send()
    assert (canvas.scores(), canvas.comments()) == (AFTER, [1, 1, 0, 0, 0])


def test_a_lost_comment_is_reported(canvas, send, capsys):
    canvas.troubles = [("PUT", (500, b"", {}))]
    pytest.raises(UserError, send).match("Run this again")
    assert "does not show the feedback for (1):\n  Okafor, Zoë (1)" in capsys.readouterr().out


@pytest.mark.parametrize(("policy", "deducted"), [(True, 0), (None, 2)])
def test_canvass_own_penalty_is_the_only_one(canvas, send, policy, deducted):
    canvas.deducts, canvas.submissions[2]["points_deducted"] = policy, deducted
    send()
    assert canvas.scores()[2] == 12 - deducted
    assert not any("late" in page.partition("<main>")[2] for _, page in canvas.uploads.values())


def test_work_that_came_after_the_fetch_is_not_graded_by_older_work(canvas, send, capsys):
    for user in 2, 5:
        canvas.submit(user, "2026-03-05T09:00:00Z", "hw.ipynb", b"")
    send(zero_missing=True)
    assert canvas.scores() == BEFORE | {1: 16}
    assert "Left out, with newer work in Canvas (2)" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("token", "troubles", "message"),
    [
        ("", [], "Set CANVAS_TOKEN"),
        ("expired", [], "does not accept CANVAS_TOKEN"),
        (TOKEN, [("GET", (404, b"", {}))], "Canvas found nothing"),
        (TOKEN, [("GET", (403, b"not allowed", {}))], "Canvas refused: not allowed"),
        (TOKEN, [("GET", (429, b"", {}))] * 4, "Rate Limit Exceeded"),
        (TOKEN, [("GET", (200, b"<html>Log in", {}))], "did not answer as Canvas does"),
    ],
)
def test_trouble_is_named(canvas, tmp_path, monkeypatch, token, troubles, message):
    monkeypatch.setenv("CANVAS_TOKEN", token)
    canvas.troubles = list(troubles)
    pytest.raises(UserError, fetch, canvas.address, tmp_path).match(message)


def test_a_next_page_on_another_site_is_not_followed(canvas, tmp_path):
    canvas.troubles = [("submissions", (200, [], {"Link": f'<{canvas.storage}/x>; rel="next"'}))]
    pytest.raises(UserError, fetch, canvas.address, tmp_path).match("calls itself")


def test_an_address_must_be_an_assignments(canvas, tmp_path):
    pytest.raises(UserError, fetch, f"{canvas.site}/courses/12", tmp_path).match("Give the address")


def fetch_and_record(canvas, root, earned):
    """Grade what `fetch` brings. `earned` has each user's points out of ten."""
    fetch(canvas.address, root / "class")
    found = discover([root / "class"], configure(root).signature, readers=READERS)
    return record(
        root, [Sent(r.student, earned[int(r.source.ids[0])], r.source) for r in found], *LATE
    )


@pytest.mark.parametrize(
    ("due_at", "facts", "total"),
    [
        ("2026-03-02T11:00:59Z", {}, 6),
        ("2026-03-02T11:00:59Z", {"cached_due_date": "2026-03-06T11:00:00Z"}, 10),
        ("2026-03-02T11:00:59Z", {"cached_due_date": "2026-03-05T11:00:00Z"}, 9),
        ("2026-03-02T11:00:59Z", {"cached_due_date": None}, 10),
        ("2026-03-02T11:00:59Z", {"late_policy_status": "extended"}, 10),
        ("2026-03-02T11:00:59Z", {"late_policy_status": "none"}, 10),
        (None, {}, 6),  # Canvas calls nothing late if it has no deadline
    ],
)
@pytest.mark.parametrize("is_granted_first", [True, False])
def test_an_extension_in_canvas_counts(canvas, tmp_path, due_at, facts, total, is_granted_first):
    canvas.assignment["due_at"] = due_at
    canvas.submit(1, "2026-03-06T08:00:00Z", "hw.ipynb", b"{}")
    canvas.submissions[1] |= facts if is_granted_first else {}
    assignment = fetch_and_record(canvas, tmp_path, {1: 10})
    assert class_grades(assignment).totals == [total if is_granted_first else 6]
    canvas.submissions[1] |= facts
    written = []
    for _ in range(2):
        push(assignment, canvas.address, zero_missing=False, feedback=False, ask=False)
        with open_book(assignment) as book:
            written.append(book.gradebook.events.last_id())
    assert (canvas.scores()[1], class_grades(assignment).totals) == (2 * total, [total])
    assert written[0] == written[1]


def test_a_push_to_another_assignment_extends_nothing(canvas, send, tmp_path):
    canvas.assignment["due_at"] = "2026-03-20T11:00:00Z"
    canvas.submit(2, "2026-03-19T09:00:00Z", "next.ipynb", b"")
    send()
    assert class_grades(configure(tmp_path, *LATE)).grades["libo_2"].total == 5


def test_nobody_is_given_zero_while_their_extension_runs(canvas, send):
    canvas.submissions[5]["cached_due_date"] = "2999-01-01T00:00:00Z"
    send(zero_missing=True)
    assert canvas.scores() == AFTER


def test_a_missing_file_leaves_out_its_whole_attempt_and_nothing_else(canvas, tmp_path, capsys):
    canvas.submit(1, "2026-03-01T09:00:00Z", "hw.ipynb", b"{}")
    canvas.submit(1, "2026-03-01T09:00:00Z", "helper.py", None)
    history = canvas.submissions[1]["submission_history"]
    history[0]["attachments"] += history.pop()["attachments"]
    canvas.submit(5, "2026-03-01T10:00:00Z", "hw.ipynb", b"{}")
    pytest.raises(UserError, fetch, canvas.address, tmp_path).match("Run this again")
    assert "files (1):\n  Okafor, Zoë (1), sent 2026-03-01T09:00:00Z" in capsys.readouterr().out
    assert [path.name for path in tmp_path.glob("*/*")] == ["ngida_5_9002_hw.ipynb"]
    canvas.files[9001] = b""
    fetch(canvas.address, tmp_path)
    assert len(list(tmp_path.glob("*/*"))) == 3


@pytest.mark.parametrize("kind", ["letter_grade", "gpa_scale"])
def test_points_are_not_taken_for_a_grade_in_the_scheme(canvas, send, kind):
    canvas.assignment["grading_type"], canvas.scheme = kind, {"16": 100, "10": 95}
    send()
    assert canvas.scores() == AFTER


@pytest.mark.parametrize(
    ("groups", "individually", "scores"),
    [
        ([[1, 5]], False, AFTER | {5: 16}),  # 5 has no work of their own
        ([[1, 4]], False, AFTER | {5: 0}),  # 4 is excused
        ([[1, 2]], False, BEFORE | {5: 0}),  # whose grades differ
        ([[1, 3]], False, BEFORE | {2: 10, 5: 0}),  # 3 has no score
        ([[1, 2]], True, AFTER | {5: 0}),
    ],
)
def test_one_members_grade_overwrites_no_others(canvas, send, groups, individually, scores, capsys):
    canvas.assignment |= {"group_category_id": 7, "grade_group_students_individually": individually}
    canvas.groups = groups
    send(zero_missing=True)
    assert canvas.scores() == scores
    assert ("Left out, in a group" in capsys.readouterr().out) == (scores[1] is None)


@pytest.mark.parametrize(
    ("is_manual", "posted_at", "comments"),
    [(False, None, [0, 0]), (True, None, [1, 1]), (True, "2026-03-03T09:00:00Z", [0, 1])],
)
def test_feedback_is_not_shown_while_a_deadline_runs(
    canvas, send, is_manual, posted_at, comments, capsys
):
    canvas.assignment["post_manually"] = is_manual
    canvas.submissions[1]["posted_at"] = posted_at
    canvas.submissions[5]["cached_due_date"] = "2999-01-01T00:00:00Z"
    send()
    said = capsys.readouterr().out
    assert (canvas.scores(), canvas.comments()[:2]) == (AFTER, comments)
    assert ("Holding back" in said) == ("to students at once" in said) == (0 in comments)
