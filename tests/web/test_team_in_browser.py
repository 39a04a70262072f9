"""A team at work, in Chromium."""

import pytest
from playwright.sync_api import expect

from lms_kit import rows
from web_kit import CLASS, TASK, download, press, work

pytestmark = pytest.mark.xdist_group("team")

MARK = f"{CLASS}/mark?question=essay"


@pytest.fixture
def links(server):
    """Of three students, each with an essay of their own."""
    links = server.enrol()
    server.take_in(**{name: work(server.root, essay=f"As {name} sees it.") for name in links})
    return links


def essays(server):
    return {student: row["essay"] for student, row in server.grades().items()}


def marker(server, browse, name):
    page = browse(server.colleague(name))
    page.goto(server.address + MARK)
    return page


def test_two_markers_get_different_answers_and_overwrite_nothing(server, links, browse):
    tess, tom = marker(server, browse, "Tess"), marker(server, browse, "Tom")
    expect(tess.locator(".marking h2")).to_have_text("Lima, Ana")
    expect(tom.locator(".marking h2")).to_have_text("Li, Bo")

    tom.goto(tess.url)
    expect(tom.locator(".notice")).to_contain_text("Tess has this answer open")
    press(tess, "4", "Tab", "From Tess.", "Control+Enter")
    press(tom, "2", "Tab", "From Tom.", "Control+Enter")
    for text in "Tess", "From Tess.":
        expect(tom.get_by_role("alert")).to_contain_text(text)
    expect(tom.get_by_label("Comment")).to_have_value("From Tom.")
    assert essays(server)["ana"] == "4"

    press(tom, "Enter")
    assert essays(server)["ana"] == "2"
    tom.goto(f"{server.address}{CLASS}/submission?student=ana")
    expect(tom.locator("tr", has_text="From Tess.")).to_contain_text("Tess")
    expect(tom.locator("tr", has_text="From Tom.")).to_contain_text("After a colleague")


def test_back_returns_to_the_answer_that_was_marked(server, links, browse):
    page = marker(server, browse, "Tess")
    press(page, "4", "Tab", "For Ana alone.", "Control+Enter")
    expect(page.locator(".marking h2")).to_have_text("Li, Bo")
    expect(page.get_by_label("Comment")).to_have_value("")
    page.go_back()
    expect(page.locator(".marking h2")).to_have_text("Lima, Ana")
    press(page, "Enter")
    assert essays(server) == {"ana": "4", "bo": "", "cy": ""}


def test_a_changed_rubric_item_reaches_everyone_who_has_it(server, links, browse):
    page = marker(server, browse, "Tess")
    page.get_by_role("button", name="Hide names").click()
    expect(page.locator("main")).not_to_contain_text("Lima")
    page.get_by_text("Add an item to the rubric").click()
    page.get_by_label("Like -1 or 2").fill("-1")
    page.get_by_label("Words, for the student").fill("No example")
    page.get_by_role("button", name="Add and tick it").click()
    expect(page.locator("output")).to_have_text("That makes 4.")
    press(page, "Enter")
    press(page, "a", "Enter")
    press(page, "4", "Enter")
    assert essays(server) == {"ana": "4", "bo": "4", "cy": "4"}

    page.get_by_role("link", name="edit the rubric").click()
    form = page.locator("form", has_text="Change for 2 students")
    form.get_by_label("Points").fill("-2.5")
    form.get_by_label("Words").fill("Gives no example")
    with page.expect_navigation():
        form.get_by_role("button", name="Change").click()
    assert essays(server) == {"ana": "2.5", "bo": "2.5", "cy": "4"}
    server.staff.submit(f"{CLASS}/publish")
    bo = browse(links["bo"])
    bo.goto(server.address + TASK)
    expect(bo.locator("main")).to_contain_text("Gives no example")


def test_a_regrade_request_is_answered_from_a_queue(server, links, browse):
    server.decide("mark", "ana", question="essay", points="1", comment="Too short.")
    server.staff.submit(f"{CLASS}/publish")
    ana = browse(links["ana"])
    ana.goto(server.address + TASK)
    ana.get_by_label("Question").select_option("essay")
    ana.get_by_label("What was missed?").fill("See my second sentence.")
    ana.get_by_role("button", name="Ask").click()
    expect(ana.locator("#requests")).to_contain_text("Waiting for an answer")

    tess = marker(server, browse, "Tess")
    tess.get_by_role("link", name="Requests").click()
    expect(tess.locator("article")).to_contain_text("See my second sentence.")
    tess.get_by_label("Your answer").fill("You are right.")
    tess.get_by_label("New points").fill("3")
    tess.get_by_role("button", name="Answer").click()
    expect(tess.locator(".empty")).to_have_text("No request is waiting.")

    ana.reload()
    expect(ana.locator("#requests")).to_contain_text("You are right.")
    expect(ana.locator(".score")).to_contain_text("6 / 8")
    expect(ana.locator("main")).to_contain_text("Too short.")


def test_the_course_table_and_a_students_own_row(server, browse):
    links = server.enrol()
    server.take_in(ana=work(server.root))
    for question, points in ("essay", "3"), ("plot", "2"):
        server.decide("mark", "ana", question=question, points=points)
    server.decide("excuse", "cy", reason="Ill")
    staff = browse(server.link, viewport={"width": 360, "height": 700})
    staff.get_by_role("link", name="Totals").click()
    for name, text in ("Lima", "80%"), ("Li, Bo", "did not submit"), ("Ng", "excused"):
        expect(staff.locator("tr", has_text=name)).to_contain_text(text)
    assert staff.evaluate("document.documentElement.scrollWidth") == 360
    table = rows(download(staff, "CSV"))
    assert [(row[0], row[5]) for row in table[1:]] == [("ana", "80"), ("bo", "0"), ("cy", "")]
    assert download(staff, "for Excel").startswith(b"PK")

    ana = browse(links["ana"])
    expect(ana.locator("main")).not_to_contain_text("80%")
    server.staff.submit(f"{CLASS}/publish")
    ana.reload()
    expect(ana.locator(".score")).to_contain_text("80%")


def test_after_signing_out_nothing_in_the_browser_signs_in(server, browse):
    page = browse(link := server.enrol()["ana"])
    cookies = page.context.cookies()
    page.get_by_role("button", name="Sign out").click()
    expect(page.locator("h1")).to_have_text("You have signed out")
    page.go_back()
    expect(page.locator("body")).not_to_contain_text("Lima")
    page.context.add_cookies(cookies)
    assert [page.goto(each).status for each in (server.address, link)] == [403, 403]
