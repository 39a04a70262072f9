"""Who can reach what."""

import re
import shutil
import subprocess
import sys

import psutil
import pytest

import kit
from autograder.web.app import ROUTERS
from web_kit import CLASS, TASK, Server, field, words, work

pytestmark = pytest.mark.xdist_group("access")

ROUTES = [
    (method, r.path) for router in ROUTERS for r in router.routes for method in sorted(r.methods)
]
OPEN = {"/static/{name}", "/staff/sign-in", "/link/{token}", "/sign-in"}
OPEN |= {f"/lti/{end}" for end in ("keys", "register/{token}", "login", "launch", "choose")}
STAFF = "/staff/assignments/{name}"
# A new route is an instructor's until it is listed here.
ASSISTANTS = {
    *(("GET", path) for path in ("/", "/staff", "/staff/totals", STAFF)),
    *(("GET", f"{STAFF}/{end}") for end in ("submission", "files", "figures", "report", "changes")),
    *(("POST", f"{STAFF}/{end}") for end in ("override", "reviewed", "mark/names")),
    *(
        (m, f"{STAFF}/{end}")
        for m in ("GET", "POST")
        for end in ("mark", "rubric", "requests", "similar")
    ),
    *((method, "/staff/password") for method in ("GET", "POST")),
    ("POST", "/staff/sign-out"),
}
SECRET = "ana_wrote_this"


@pytest.fixture(scope="module")
def school(released, tmp_path_factory):
    """Ana has handed in, and grades are published. Nothing here may change that."""
    with Server(shutil.copytree(released, tmp_path_factory.mktemp("school") / "course")) as server:
        server.links = server.enrol()
        server.ana, server.bo = (server.visitor(server.links[each]) for each in ("ana", "bo"))
        server.assistant = server.visitor(server.colleague("Tess"))
        server.ana.upload(work(server.root, answer=f"{SECRET} = answer = 42"), f"{SECRET}.ipynb")
        wait_for_checks(server.ana)
        server.grades()
        server.staff.submit(f"{CLASS}/publish")
        page = server.staff.get(f"{CLASS}/submission?student=ana").text
        server.fields = {
            "student": "ana",
            "submission": field(page, "submission"),
            "question": "essay",
        }
        server.fields |= {"points": "1", "reason": "Why", "waive": "yes", "to": "csv"}
        yield server
        assert server.errors == ""


def wait_for_checks(student):
    kit.eventually(lambda: "Passed" in student.get(f"{TASK}/attempts/1").text)


def attempt(school, visitor, method, path, csrf):
    """With all that staff, or Ana, would send. Checks that it changed nothing."""
    values = {"name": "hw", "number": 1, "token": "guess", "filename": "hw-breakdown.csv"}
    files = {"roster": ("r.csv", "username\neve"), "submissions": ("eve.ipynb", work(school.root))}
    body = {"data": school.fields | {"csrf": csrf}, "files": files} if method == "POST" else {}
    before = (school.root / "gradebook.sqlite").read_bytes()
    response = visitor.request(method, path.format(**values), params=school.fields, **body)
    assert (school.root / "gradebook.sqlite").read_bytes() == before
    assert "default-src 'none'" in response.headers["content-security-policy"]
    assert "unsafe" not in response.headers["content-security-policy"]
    return response


@pytest.mark.parametrize(("method", "path"), ROUTES)
def test_a_stranger_gets_nothing(school, method, path):
    response = attempt(school, school.visitor(), method, path, school.staff.csrf)
    expected = {"/static/{name}": 404, "/sign-in": 200, "/lti/keys": 200}.get(path, 403)
    assert response.status_code == (400 if path in OPEN and method == "POST" else expected)
    assert "frame-ancestors 'none'" in response.headers["content-security-policy"]
    assert not response.cookies


@pytest.mark.parametrize(("method", "path"), [each for each in ROUTES if each[1] != "/sign-out"])
def test_another_student_gets_nothing_of_anas(school, method, path):
    response = attempt(school, school.bo, method, path, school.bo.csrf)
    assert SECRET not in response.text + str(response.headers)
    assert "Lima" not in response.text
    if path.startswith("/staff"):
        assert response.status_code == 403
    elif "attempts" in path or path.endswith("report"):
        assert response.status_code == 404


@pytest.mark.parametrize(("method", "path"), [each for each in ROUTES if each[1] not in OPEN])
def test_an_assistant_can_only_read_and_mark(school, method, path):
    is_theirs = (method, path) in ASSISTANTS
    # A form that is theirs is sent without its token, so that it gets that far and no further.
    csrf = "" if is_theirs else school.assistant.csrf
    response = attempt(school, school.assistant, method, path, csrf)
    assert response.status_code == (200 if is_theirs and method == "GET" else 403)
    assert ("for instructors" in response.text) == (path.startswith("/staff") and not is_theirs)


def test_an_assistant_cannot_set_a_total(school):
    fields = school.fields | {"question": ""}
    assert school.assistant.submit(f"{CLASS}/override", **fields).status_code == 403


@pytest.mark.parametrize("path", [p for method, p in ROUTES if method == "GET" and p not in OPEN])
def test_those_same_requests_work_for_their_owner(school, path):
    owner = school.staff if path.startswith("/staff") else school.ana
    assert attempt(school, owner, "GET", path, "").status_code == 200


@pytest.mark.parametrize("path", [p for method, p in ROUTES if method == "POST" and p not in OPEN])
def test_a_form_from_another_site_changes_nothing(school, path):
    owner = school.staff if path.startswith("/staff") else school.ana
    for csrf in "", school.bo.csrf, "é":
        response = attempt(school, owner, "POST", path, csrf)
        assert (response.status_code, "out of date" in response.text) == (403, True)


def test_a_students_token_is_no_staff_token(school):
    (token,), (name,) = school.bo.cookies.values(), school.staff.cookies
    assert school.visitor().get("/staff", headers={"Cookie": f"{name}={token}"}).status_code == 403


def test_no_token_is_on_disk(school):
    stored = b"".join(path.read_bytes() for path in school.root.rglob("*") if path.is_file())
    for link in school.link, *school.links.values():
        assert re.split("[/=]", link)[-1].encode() not in stored
    for session in *school.staff.cookies.values(), *school.ana.cookies.values():
        assert session.encode() not in stored


def test_it_listens_on_loopback_alone(school):
    sockets = psutil.Process(school.process.pid).net_connections()
    assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}


def test_behind_a_tls_proxy_the_cookie_is_secure(school):
    headers = {"X-Forwarded-Proto": "https", "Host": "grading.example.edu"}
    response = school.visitor().get(school.links["bo"], headers=headers, follow_redirects=False)
    assert {"Secure", "HttpOnly", "SameSite=lax"} <= set(response.headers["set-cookie"].split("; "))
    assert response.headers["location"] == "/"


def test_a_classmates_link_does_not_take_over_a_browser(school):
    ana = school.visitor(school.links["ana"])
    assert ana.get(school.links["bo"]).status_code == 409
    assert "Lima, Ana" in ana.get("/").text


def test_a_revoked_or_replaced_link_stops_working_at_once(server):
    links = server.enrol()
    ana, bo, cy = (server.visitor(link) for link in links.values())
    server.staff.submit("/staff/students/revoke", student="ana")
    server.staff.submit("/staff/students/renew", student="bo")
    assert [each.get("/").status_code for each in (ana, bo, cy)] == [403, 403, 200]
    again = server.enrol("Email,Username\ncy@example.edu,CY\ndee@example.edu,\n,ana")
    assert (set(again), again["cy"]) == ({"bo", "cy", "dee@example.edu"}, links["cy"])
    assert server.visitor(again["bo"]).get("/").status_code == 200


def test_hidden_results_leave_no_trace_until_they_are_published(server):
    spy = "def double(x):\n    if x == 2:\n        return 4\n    {}"
    ways = ["return 2 * x", "raise ValueError(x)", "import os; os._exit(1)"]
    seen, students = set(), [server.visitor(link) for link in server.enrol().values()]
    for student, way in zip(students, ways, strict=True):
        student.upload(work(server.root, double=spy.format(way)))
        wait_for_checks(student)
    assert [row["double"] for row in server.grades().values()] == ["2", "0", "0"]
    for student in students:
        pages = [student.get(p) for p in ("/", TASK, f"{TASK}/attempts/1", f"{TASK}/report")]
        own = r"\w+, (Ana|Bo|Cy)|\d\d:\d\d(:\d\d)?|\b[\da-f]{16}\b"
        seen.add(re.sub(own, "", " ".join(map(words, pages))))
    assert len(seen) == 1
    assert "1 of 1 passed" in seen.pop()


def test_an_assignment_that_is_not_released_is_not_there(server):
    ana = server.visitor(server.enrol()["ana"])
    notebook = work(server.root)
    shutil.rmtree(server.root / "assignments/hw")
    assert "Nothing has been handed out" in ana.get("/").text
    assert (ana.get(TASK).status_code, ana.upload(notebook).status_code) == (404, 404)


def test_a_machine_that_cannot_confine_is_refused(root):
    command = [*kit.without("seccomp"), sys.executable, "-m", "autograder", "serve", "--port", "0"]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout) == (1, "")
    assert "--no-sandbox" in done.stderr
