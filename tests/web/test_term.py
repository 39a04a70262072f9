"""Marking many answers, and where students stand, through the term."""

import re

import kit
from web_kit import CLASS, PLOT, TASK, Server, field, words, work

MARK = f"{CLASS}/mark"


def configure(root, **settings):
    path = root / "grading.yml"
    lines = "".join(f"    {key}: {value}\n" for key, value in settings.items())
    text = path.read_text().replace("  hw:\n", f"  hw:\n{lines}")
    kit.write(path, f"timezone: Europe/Berlin\n{text}")


def test_identical_and_blank_answers_are_marked_once(server):
    essays = {"a": "Linear.", "b": " Linear.\n", "c": "", "d": "  ", "e": "Other."}
    server.take_in(**{name: work(server.root, essay=text) for name, text in essays.items()})
    page = server.staff.get(MARK, params={"question": "essay"})
    for points, offer in ("5", "1 other identical answer"), ("0", "1 other blank answer"):
        assert offer in words(page)
        fields = {n: field(page.text, n) for n in ("submission", "question", "seen", "twin")}
        page = server.staff.submit(MARK, points=points, twins="yes", **fields)
    assert [row["essay"] for row in server.grades().values()] == ["5", "5", "0", "0", ""]


def test_only_a_changed_answer_loses_its_mark_and_is_shown_beside_the_old(server):
    server.take_in(ana=work(server.root, essay="At first."))
    for question in "essay", "plot":
        server.decide("mark", "ana", question=question, points="2")
    server.take_in(ana=work(server.root, essay="On reflection.", answer="answer = 7"))
    row = server.grades()["ana"]
    assert (row["essay"], row["plot"]) == ("", "2")
    page = words(server.staff.get(MARK, params={"question": "essay"}))
    assert "Now On reflection. When it was marked At first." in page

    plot = PLOT.replace("[0, 2]", "[0, answer]")
    server.take_in(ana=work(server.root, plot=plot))
    server.decide("mark", "ana", question="plot", points="1")
    server.take_in(ana=work(server.root, plot=plot, answer="answer = 8"))
    assert server.grades()["ana"]["plot"] == ""


def test_a_stale_page_does_not_withdraw_a_newer_override(server):
    server.take_in(ana=work(server.root))
    page = server.decide("override", "ana", question="double", points="1", reason="First").text
    server.decide("override", "ana", question="double", points="0.5", reason="Second")
    stale = {"seen": field(page, "seen"), "withdraw": "yes", "reason": "Typed with care"}
    refused = server.decide("override", "ana", question="double", **stale)
    assert (refused.status_code, "Typed with care" in refused.text) == (409, True)
    assert server.grades()["ana"]["double"] == "0.5"


def test_a_total_can_be_given_to_somebody_who_sent_nothing(server):
    links = server.enrol()
    server.take_in(ana=work(server.root))
    server.decide("override", "bo", question="", points="7", reason="An oral exam")
    again = {
        "question": "",
        "points": "7",
        "reason": "An oral exam",
        "submission": "0",
        "seen": "0",
    }
    assert server.decide("override", "bo", **again).status_code == 200
    assert server.grades()["bo"]["total"] == "7"
    assert "hw No deadline Open 1" in words(server.staff.get("/staff"))  # only ana has submitted
    server.decide("override", "bo", question="", withdraw="yes", reason="Wrong student")
    assert "bo" not in server.grades()

    page = server.decide("override", "ana", question="", points="9", reason="Agreed")
    assert "in place of 3" in words(page)
    assert "Handed in through staff" in words(server.visitor(links["ana"]).get("/"))


def test_hiding_grades_keeps_uploads_closed(server):
    ana = server.visitor(server.enrol()["ana"])
    ana.upload(work(server.root))
    server.settle()
    server.staff.submit(f"{CLASS}/publish")
    assert "3 / 3 so far 7 more wait for a mark" in words(ana.get("/"))
    server.staff.submit(f"{CLASS}/publish", withdraw="yes")
    assert (ana.get(f"{TASK}/report").status_code, ana.upload(b"{}").status_code) == (404, 409)
    server.staff.submit(f"{CLASS}/publish", reopen="yes")
    assert ana.upload(work(server.root, essay="Again.")).status_code == 200
    assert re.search("Attempt 2 counts .* Attempt 1 [^c]", words(ana.get(TASK)))


def test_an_assignment_opens_and_closes(root):
    configure(root, opens="2099-01-01 09:00")
    with Server(root) as server:
        ana = server.visitor(server.enrol()["ana"])
        assert ana.get(f"{TASK}/handout").status_code == 404
        path = root / "grading.yml"
        kit.write(path, path.read_text().replace("opens: 2099", "closes: 2020"))
        kit.eventually(lambda: ana.get(TASK).status_code == 200)
        refused = ana.upload(work(root))
        assert (refused.status_code, "closed on" in refused.text) == (409, True)


def test_the_late_policy_is_shown_and_a_canvas_time_can_be_entered(root):
    configure(root, due="2020-03-01 12:00", late="{percent_per_day: 10}")
    with Server(root) as server:
        bo = server.visitor(server.enrol()["bo"])
        assert "10%" in words(bo.get(TASK))
        assert "100%" in words(bo.upload(work(root)))
        server.take_in(limaana_LATE_4821_9001_hw=work(root))
        assert server.grades()["limaana_4821"]["status"] == "time unknown"
        server.decide("time", "ana", time="2020-03-03T11:00", reason="From SpeedGrader")
        assert server.grades()["limaana_4821"]["days late"] == "2"


def test_a_mark_is_not_lost_to_a_colleague_or_to_a_new_attempt(server):
    server.take_in(ana=work(server.root))
    page = server.staff.get(MARK, params={"question": "essay"})
    form = {name: field(page.text, name) for name in ("submission", "question", "seen")}
    server.decide("mark", "ana", question="essay", points="4", comment="A colleague's.")
    page = server.staff.submit(MARK, add="yes", item_points="1", item_text="Vague", **form)
    form |= {"seen": field(page.text, "seen"), "item": field(page.text, "item"), "reason": "Agreed"}
    clash = server.staff.submit(MARK, **form)
    assert clash.status_code == 409

    server.take_in(ana=work(server.root, answer="answer = 0"))
    server.staff.submit(MARK, **form | {"seen": field(clash.text, "seen")})
    assert server.grades()["ana"]["essay"] == "1"
    edit = {"item": form["item"], "seen": "1", "item_points": "-1", "item_text": "Vague"}
    server.staff.submit(f"{CLASS}/rubric", question="essay", **edit)
    assert server.grades()["ana"]["essay"] == "4"


def test_a_rubric_comes_from_the_solution_and_shows_in_the_class_report(root):
    master = root / "reference/hw/hw.py"
    master.write_text(master.read_text().replace("linear.\n", "linear.\n#\n# - +2: Says linear\n"))
    with Server(root) as server:
        server.take_in(ana=work(root))
        item = field(server.staff.get(MARK, params={"question": "essay"}).text, "item")
        server.decide("mark", "ana", question="essay", item=item)
        assert server.grades()["ana"]["essay"] == "2"
        assert "Says linear" in words(server.staff.get(f"{CLASS}/report"))


def test_a_review_flag_can_be_cleared(server):
    server.take_in(ana=work(server.root, answer="import os; os._exit(1)"))
    assert server.grades()["ana"]["status"] == "review"
    server.decide("reviewed", "ana")
    assert server.grades()["ana"]["status"] == "waiting for a mark"


def test_a_worksheet_that_is_dropped_with_its_zip_gives_the_times(server):
    sheet = (
        "Identifier,Full name,Email address,Status,Grade,Maximum grade,Grade can be changed,"
        "Last modified (submission),Last modified (grade)\n"
        'Participant 5,Ana Lima,ana@example.edu,Submitted,,10,Yes,"Monday, 2 March 2026, 1:00 PM",-\n'
    )
    download = kit.zipped({"Ana Lima_5_assignsubmission_file/hw.ipynb": work(server.root)})
    files = [("submissions", ("all.zip", download)), ("submissions", ("Grades.csv", sheet))]
    server.staff.submit(f"{CLASS}/submissions", files).raise_for_status()
    assert [row["submitted"] for row in server.grades().values()] == ["2026-03-02 13:00"]
