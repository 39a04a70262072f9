"""From an LMS's course to the score in its gradebook, in a Chromium that blocks third parties' cookies."""

from datetime import UTC, datetime

import pytest
from independent_platform import IndependentPlatform
from playwright.sync_api import expect

import kit
from lti_kit import Moodle, Reply
from web_kit import CLASS, TASK, choose, field, work

pytestmark = pytest.mark.xdist_group("lti in a browser")


def register_by_hand(staff, lms):
    staff.get_by_role("link", name="LMS", exact=True).click()
    staff.get_by_text("Register by hand").click()
    labels = "Tool URL", "Login initiation URL", "Public keyset (JWK) URL", "Content selection URL"
    lms.register(*(staff.get_by_label(each).input_value() for each in labels))
    values = {"sites": f"{lms.address}/", "issuer": lms.address, "client_id": "client-1"}
    values |= {f"{n}_url": f"{lms.address}/{end}" for n, end in [("login", "auth"), ("token", "token"), ("keys", "keys")]}  # fmt: skip
    for name, value in values.items():
        staff.fill(f"[name={name}]", value)
    staff.get_by_role("button", name="Register", exact=True).click()


def open_assignment(browse, lms, user):
    course = browse(f"{lms.address}/course?as={user}&to=assignment")
    link = course.frame_locator("iframe").get_by_role("link", name="Open the autograder")
    keeps_cookies = "document.cookie = 'a=1; SameSite=None; Secure', document.cookie != ''"
    assert not link.evaluate(f"() => ({keeps_cookies})")
    with course.context.expect_page() as opened:
        link.click()
    return opened.value


def test_from_a_launch_through_an_upload_and_publishing_to_the_lmss_gradebook(server, browse):
    lms = server.enter_context(IndependentPlatform())
    register_by_hand(owner := browse(server.link), lms)
    editing = browse(f"{lms.address}/course?as=ida&to=choose")
    frame = editing.frame_locator("iframe")
    expect(frame.get_by_role("alert")).to_contain_text("connect request 1")
    owner.reload()
    owner.get_by_role("button", name="Connect").click()
    expect(owner.locator("main")).to_contain_text("2 students")
    editing.reload()
    frame.get_by_role("button", name="Choose").click()
    expect(frame.locator("body")).to_contain_text("Added")

    ana = open_assignment(browse, lms, "ana")
    expect(ana).to_have_url(f"{server.address}{TASK}")
    before = datetime.now(UTC)
    choose(ana, "notebook", "hw.ipynb", work(server.root, answer="answer = 41"))
    ana.locator("form.drop button").click()
    expect(ana).to_have_url(f"{server.address}{TASK}/attempts/1")
    after = datetime.now(UTC)
    for question, points in ("essay", "4"), ("plot", "2"):
        server.decide("mark", "ana@example.edu", question=question, points=points)

    ida = open_assignment(browse, lms, "ida")
    expect(ida).to_have_url(f"{server.address}{CLASS}")
    ida.get_by_role("link", name="Publish and export").click()
    expect(ida.locator("main")).to_contain_text("1 of the 1 student with a grade")
    ida.on("dialog", lambda dialog: dialog.accept())
    ida.get_by_role("button", name="Publish").click()
    expect(ida.locator("#scores")).to_contain_text("1 score has arrived")
    (score,) = lms.scores
    assert (score["userId"], score["scoreGiven"], score["scoreMaximum"]) == ("ana", 8, 10)
    assert before <= datetime.fromisoformat(score["submission"]["submittedAt"]) <= after

    server.decide("mark", "ana@example.edu", question="essay", points="5", reason="Reread")
    kit.eventually(lambda: [each["scoreGiven"] for each in lms.scores] == [8, 9])

    lms.scores[-1]["scoreGiven"] = 3  # as if by hand, in the LMS
    server.decide("mark", "ana@example.edu", question="plot", points="0", reason="Reread")
    ida.reload()
    expect(ida.locator("#scores")).to_contain_text("3 / 10 there, 7 / 10 here")
    ida.get_by_role("button", name="Replace those that are ticked").click()
    kit.eventually(lambda: [each["scoreGiven"] for each in lms.scores] == [8, 3, 7])


def test_a_registration_in_a_frame_tells_the_lms_when_it_is_done(server, browse):
    lms = server.enter_context(Moodle())
    link = field(server.staff.submit("/staff/lms/invite").text, "link")
    source = f"{link}?openid_configuration={lms.address}/configuration&registration_token=permit"
    page = f"""<script>onmessage = (event) => document.title = event.data.subject</script>
        <iframe src="{source}"></iframe>"""
    lms.trouble = lambda _, path: (
        path == "/admin" and Reply(200, page, **{"Content-Type": "text/html"})
    )
    # The administrator knows it by another name than its configuration has.
    admin = browse(f"{lms.address.replace('127.0.0.1', 'localhost')}/admin")
    expect(admin).to_have_title("org.imsglobal.lti.close")
