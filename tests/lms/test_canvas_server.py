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
from autograder.lms import canvas_http
from kit import ANSWER, DOUBLE, ipynb
from lms_kit import UNREADABLE, configure, from_canvas, record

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
