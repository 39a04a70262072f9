"""Registration, launches and deep linking, between a real server and the fake Canvas and Moodle."""

import contextlib
import html
import os
import re
import shutil
import time
from datetime import UTC, datetime, timedelta

import jwt
import pytest

import kit
from autograder.gradebook.accounts import hashed
from autograder.gradebook.database import stamp
from autograder.gradebook.store import Gradebook
from autograder.lti.tickets import Tickets
from lti_kit import (
    CLIENT,
    DEEP_LINKING,
    LTI,
    TOOL,
    Canvas,
    Moodle,
    Reply,
    User,
    connect,
    launch,
    log_in,
    register,
)
from web_kit import CLASS, ROSTER, TASK, Server, field, words, work

pytestmark = pytest.mark.xdist_group("launches")


@pytest.fixture(scope="module")
def school(released, tmp_path_factory):
    """A server with a Canvas gradebook as its roster, and a connected course in each LMS."""
    root = shutil.copytree(released, tmp_path_factory.mktemp("launches") / "course")
    settings = "timezone: UTC\n" + (root / "grading.yml").read_text()
    kit.write(
        root / "grading.yml", settings.replace("  hw:\n", "  hw:\n    due: 2099-01-01 12:00\n")
    )
    with Canvas() as canvas, Moodle() as moodle, Server(root) as server:
        server.canvas, server.moodle, server.links = canvas, moodle, server.enrol(ROSTER)
        server.ana = canvas.enrol(4821, "Ana Lima", email="a.lima@example.edu")
        for lms in canvas, moodle:
            lms.teacher = lms.enrol(1, "Ida Roy", "instructor")
            connect(server, lms, lms.teacher)
        yield server
        assert server.errors == ""


def ancestors(response):
    return response.headers["content-security-policy"].partition("frame-ancestors ")[2]


def assert_refused(visitor, response, why):
    assert (response.status_code, why in words(response)) == (403, True), words(response)
    assert [visitor.get(path).status_code for path in ("/", "/staff")] == [403, 403]


def test_a_student_arrives_as_the_person_that_the_roster_knows(school):
    school.visitor(school.links["ana"]).upload(work(school.root))
    page = launch(ana := school.visitor(), school.canvas, school.ana)
    assert page.url.path == TASK
    assert all(text in words(page) for text in ("Lima, Ana", "Attempt 1"))
    assert (ana.get("/staff").status_code, ancestors(page)) == (403, "'none'")
    assert "Choose a password" not in ana.get("/").text


def test_a_namesake_on_the_roster_keeps_a_student_out_until_staff_confirm(school):
    school.enrol("name\nGus Ek\n")
    gus, visitor = school.moodle.enrol(40, "Gus Ek"), school.visitor()
    assert_refused(visitor, launch(visitor, school.moodle, gus), "yet to confirm who you are")
    identity = field(school.staff.get("/staff/lms").text, "identity")
    school.staff.submit("/staff/lms/confirm", identity=identity)
    assert launch(visitor, school.moodle, gus).url.path == TASK


def test_a_session_from_the_lms_ends_within_twelve_hours(school):
    launch(visitor := school.visitor(), school.canvas, school.ana)
    (token,) = visitor.cookies.values()
    with contextlib.closing(Gradebook(school.root / "gradebook.sqlite")) as gradebook:
        expires = gradebook.db.value("SELECT expires FROM sessions WHERE hash = ?", [hashed(token)])
    assert stamp() < expires <= stamp(datetime.now(UTC) + timedelta(hours=12))


def test_an_lms_can_be_given_another_address_to_frame_from(school):
    sites = f"{school.moodle.address}, https://Learn.example.edu:443/my/"
    school.staff.submit("/staff/lms/platforms/sites", platform=2, sites=sites)
    page = school.visitor().get("/lti/login", params={"iss": school.moodle.issuer})
    school.staff.submit("/staff/lms/platforms/sites", platform=2, sites=school.moodle.address)
    assert ancestors(page) == f"{school.moodle.address} https://learn.example.edu"


def test_a_launch_replaces_whoever_was_signed_in_on_a_shared_computer(school):
    visitor = school.visitor(school.links["bo"])
    assert "Lima, Ana" in launch(visitor, school.canvas, school.ana).text


@pytest.mark.parametrize("lms", ["canvas", "moodle"])
@pytest.mark.parametrize("role", ["assistant", "instructor"])
def test_staff_arrive_in_their_roles(school, lms, role):
    lms = getattr(school, lms)
    user = lms.enrol(100 + len(lms.users), f"Sam{len(lms.users)} {lms.product}", role)
    assert launch(visitor := school.visitor(), lms, user).url.path == CLASS
    assert visitor.get(f"{CLASS}/publish").status_code == (200 if role == "instructor" else 403)
    assert f"{user.name} (LMS) {role}, comes from the LMS" in words(school.staff.get("/staff/team"))
    password = {"password": "a long password", "again": "a long password"}
    assert visitor.submit("/staff/password", **password).status_code == 403


def test_a_name_in_the_lms_is_no_way_into_a_colleagues_account(school):
    school.colleague("Tess", "instructor")
    visitor = school.visitor()
    launch(visitor, school.canvas, school.canvas.enrol(50, "Tess", "assistant"))
    assert visitor.get("/staff/team").status_code == 403
    assert "Tess instructor, has a link" in words(school.staff.get("/staff/team"))


@pytest.mark.parametrize("role", ["observer", "administrator"])
def test_a_role_outside_the_course_is_none(school, role):
    response = launch(visitor := school.visitor(), school.canvas, User(60, "Ola Berg", role))
    assert_refused(visitor, response, "This is for the course's students")


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        ({"exp": 1}, "expired"),
        ({"exp": None}, "exp"),
        ({"iss": "https://canvas.test.instructure.com"}, "another LMS"),
        ({"aud": "another"}, "Client id not registered"),
        ({"aud": [CLIENT, "another"]}, "another tool"),
        ({"azp": "another"}, "another tool"),
        ({"nonce": "another"}, "another login"),
        ({"nonce": None}, "another login"),
        ({"sub": None}, "Must have a user"),
        ({f"{LTI}version": "1.1"}, "Incorrect version"),
        ({f"{LTI}context": None}, "no course"),
        ({f"{LTI}deployment_id": None}, "no course"),
        ({f"{LTI}deployment_id": "8:other"}, "not connected"),
        ({f"{LTI}context": {"id": "c13", "title": "Data <8>"}}, "not connected"),
    ],
)
def test_a_launch_with_a_wrong_claim_signs_nobody_in(school, changes, why):
    for user in school.ana, school.canvas.teacher:
        assert_refused(
            visitor := school.visitor(), launch(visitor, school.canvas, user, changes), why
        )


@pytest.mark.parametrize(
    ("forge", "why"),
    [
        (lambda lms, claims: lms.sign(claims, key="forged"), "Signature verification failed"),
        (lambda _, claims: jwt.encode(claims, None, "none", {"kid": "first"}), "public key"),
        (lambda _, claims: jwt.encode(claims, "k" * 32, "HS256", {"kid": "first"}), "public key"),
        (lambda *_: "W10.W10.W10", "could not be read"),
        (lambda *_: "", "empty"),
    ],
)
def test_a_forged_launch_signs_nobody_in(school, forge, why):
    state, nonce = log_in(visitor := school.visitor(), school.canvas)
    token = forge(school.canvas, school.canvas.claims(school.canvas.teacher, nonce))
    assert_refused(
        visitor, visitor.post("/lti/launch", data={"state": state, "id_token": token}), why
    )


def test_a_launch_works_once_and_only_in_the_browser_that_logged_in(school):
    def form(visitor):
        state, nonce = log_in(visitor, school.canvas)
        return {"state": state, "id_token": school.canvas.sign(school.canvas.claims(school.ana, nonce))}  # fmt: skip

    ana, other = school.visitor(), school.visitor()
    assert_refused(
        other, other.post("/lti/launch", data=form(ana)), "did not start in this browser"
    )
    used = form(ana)
    assert ana.post("/lti/launch", data=used).url.path == TASK
    assert "has been used" in words(ana.post("/lti/launch", data=used))
    replayed = used | {"state": form(other)["state"]}
    assert_refused(other, other.post("/lti/launch", data=replayed), "another login")


def test_one_lms_cannot_answer_anothers_login(school):
    state, nonce = log_in(visitor := school.visitor(), school.canvas)
    token = school.moodle.sign(school.moodle.claims(school.moodle.teacher, nonce))
    response = visitor.post("/lti/launch", data={"state": state, "id_token": token})
    assert_refused(visitor, response, "another LMS")


def test_another_courses_instructor_sees_nothing_and_can_be_refused(school):
    elsewhere = {f"{LTI}context": {"id": "c99", "title": "Poetry"}}
    response = launch(school.visitor(), school.canvas, User(70, "Eve Hart", "instructor"), elsewhere, choosing=True)  # fmt: skip
    number = re.search(r"request (\d+)", response.text)[1]
    assert (response.status_code, "Choose" in response.text) == (403, False)
    assert f"Request {number}: Poetry" in words(school.staff.get("/staff/lms"))
    assert "Poetry" not in school.staff.submit("/staff/lms/courses/remove", course=number).text
    assert "Eve" not in school.staff.get("/staff/team").text


def test_inside_a_frame_a_login_moves_to_its_own_window(school):
    asked = {"iss": school.canvas.issuer, "login_hint": "a&b", "target_link_uri": "x"}
    page = school.visitor().post("/lti/login", data=asked, headers={"Sec-Fetch-Dest": "iframe"})
    assert (ancestors(page), page.cookies) == (school.canvas.address, {})
    link = html.unescape(re.search(r'href="(/lti/login[^"]*)" target="_blank"', page.text)[1])
    assert (
        "login_hint=a%26b" in school.visitor().get(link, follow_redirects=False).headers["location"]
    )


@pytest.mark.parametrize("lms", ["canvas", "moodle"])
def test_an_instructor_chooses_an_assignment_without_cookies(school, lms):
    lms, visitor = getattr(school, lms), school.visitor()
    listing = launch(visitor, lms, lms.teacher, choosing=True)
    assert (ancestors(listing), visitor.get("/staff").status_code) == (lms.address, 403)
    form = {"ticket": field(listing.text, "ticket"), "assignment": "hw"}
    page = visitor.post("/lti/choose", data=form)
    assert f'action="{lms.address}/return?data=a.b&amp;placement=x"' in page.text
    reply = lms.from_tool(field(page.text, "JWT"), lms.issuer)
    (link,) = reply[f"{DEEP_LINKING}content_items"]
    assert (reply[f"{DEEP_LINKING}data"], reply[f"{LTI}deployment_id"]) == ("opaque", "7:abc")
    assert (link["custom"], link["lineItem"]) == ({"assignment": "hw"}, {"scoreMaximum": 10, "tag": "hw"})  # fmt: skip
    assert (link["window"], "iframe" in link) == ({"targetName": "_blank"}, False)
    assert visitor.post("/lti/choose", data=form).status_code == 403


def test_a_student_cannot_choose(school):
    response = launch(visitor := school.visitor(), school.canvas, school.ana, choosing=True)
    assert_refused(visitor, response, "Only the course's staff")


def test_keys_rotate_on_both_sides(school):
    def ours():
        return [key["kid"] for key in school.visitor().get("/lti/keys").json()["keys"]]

    school.canvas.key = "second"
    assert launch(school.visitor(), school.canvas, school.ana).url.path == TASK
    old, upcoming = ours()
    school.staff.submit("/staff/lms/rotate").raise_for_status()
    assert (ours()[0], old in ours()) == (upcoming, False)
    assert '"d"' not in school.visitor().get("/lti/keys").text
    school.canvas.enrol(4830, "Kim Novak")  # Canvas still has its copy of the old keys
    school.staff.submit("/staff/lms/courses/connect", course=1)
    assert "Kim Novak" in school.staff.get("/staff/students").text


def test_a_later_deadline_in_canvas_is_taken_in_once_and_ends_when_it_is_removed(school):
    bo = school.canvas.enrol(4822, "Bo Li", due="2099-01-03T12:00:00Z")
    for _ in range(2):
        assert "2099-01-03 12:00" in words(launch(school.visitor(), school.canvas, bo))
    assert school.staff.get(f"{CLASS}/changes").text.count("Took in the deadline") == 1
    bo.due = "2098-12-01T12:00:00Z"
    assert "2099-01-01 12:00" in words(launch(school.visitor(), school.canvas, bo))


def test_a_link_to_an_assignment_that_is_not_served_leads_to_the_front_page(school):
    page = launch(school.visitor(), school.canvas, school.ana, {"https://purl.imsglobal.org/spec/lti-ags/claim/endpoint": None}, assignment="gone")  # fmt: skip
    assert (page.status_code, page.url.path) == (200, "/")


def test_a_registration_asks_for_what_each_lms_leaves_out_by_default(school):
    tool = school.canvas.registration[TOOL]
    assert tool["https://canvas.instructure.com/lti/privacy_level"] == "public"
    assert {"name", "email"} <= set(tool["claims"])
    assert tool["messages"][0]["placements"] == ["assignment_selection"]


def test_a_registration_link_works_once_and_outlasts_a_failure(school):
    with Moodle() as lms:
        link = field(school.staff.submit("/staff/lms/invite").text, "link")
        asked = {"openid_configuration": f"{lms.address}/configuration", "registration_token": "permit"}  # fmt: skip
        guessed = school.visitor().get("/lti/register/guess", params=asked)
        assert (guessed.status_code, lms.requests, lms.address in ancestors(guessed)) == (403, [], False)  # fmt: skip
        lms.trouble = lambda method, _: (
            Reply(503, "<html>Down</html>") if method == "POST" else None
        )
        assert "answered 503" in words(school.visitor().get(link, params=asked))
        lms.trouble = lambda *_: None
        done = school.visitor().get(link, params=asked, headers={"Referer": "https://learn.example.edu/admin"})  # fmt: skip
        assert ancestors(done) == f"https://learn.example.edu {lms.address}"
        assert "has ended" in words(school.visitor().get(link, params=asked))
    with Canvas() as twin:
        assert "registered already" in words(register(school, twin))


def test_a_public_server_calls_no_port_of_its_own_machine_for_a_registration(school):
    with Moodle() as lms:
        link = field(school.staff.submit("/staff/lms/invite").text, "link")
        asked = {"openid_configuration": f"{lms.address}/configuration"}
        page = school.visitor().get(link, params=asked, headers={"X-Forwarded-Proto": "https"})
        assert ("must use HTTPS" in page.text, lms.requests) == (True, [])


@pytest.mark.parametrize("site", ["http://lms.example.edu", "https://a.edu;script-src", "lms"])
def test_an_address_that_is_not_https_is_not_registered(school, site):
    urls = dict.fromkeys(("login_url", "token_url", "keys_url"), school.canvas.address)
    for form in urls | {"sites": site}, urls | {"sites": school.canvas.address, "keys_url": site}:
        response = school.staff.submit("/staff/lms/platforms", issuer="i", client_id="c", **form)
        assert (response.status_code, "is not an address like" in response.text) == (400, True)


def test_removing_an_lms_ends_its_launches_and_its_staffs_sessions(school):
    with Moodle() as lms:
        connect(school, lms, teacher := lms.enrol(1, "Una Fry", "instructor"))
        launch(visitor := school.visitor(), lms, teacher).raise_for_status()
        state, nonce = log_in(visitor, lms)
        number = re.findall(r'name="platform" value="(\d+)"', school.staff.get("/staff/lms").text)[
            -1
        ]
        school.staff.submit("/staff/lms/platforms/remove", platform=number).raise_for_status()
        form = {"state": state, "id_token": lms.sign(lms.claims(teacher, nonce))}
        assert_refused(visitor, visitor.post("/lti/launch", data=form), "no longer registered")


def test_serve_works_without_the_extra(root, tmp_path, monkeypatch):
    hide = "import sys\nsys.modules.update(dict.fromkeys(['pylti1p3', 'jwt', 'jwcrypto']))"
    kit.write(tmp_path / "site/sitecustomize.py", hide)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=os.pathsep)
    with Server(root) as server:
        assert "That needs the lti extra" in words(server.staff.get("/staff/lms"))
        assert server.staff.get(f"{CLASS}/publish").status_code == 200
        assert server.visitor().get("/lti/login").status_code == 404
    assert server.errors == ""


def test_a_login_that_waits_too_long_is_forgotten(monkeypatch):
    tickets, now = Tickets(600), time.monotonic()
    fresh, stale = tickets.issue("a"), tickets.issue("b")
    assert tickets.redeem(fresh) == "a"
    monkeypatch.setattr(time, "monotonic", lambda: now + 700)
    assert tickets.redeem(stale) is None
