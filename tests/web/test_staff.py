"""Marks, overrides, extensions and publication, as they meet later attempts and regrades."""

import json
import re

import kit
from lms_kit import Sent, record
from web_kit import CLASS, ROSTER, TASK, Server, field, words, work


def outcome(server, student="ana"):
    row = server.grades()[student]
    return row["total"], row["status"]


def drop(server, files):
    sent = [("submissions", each) for each in files.items()]
    response = server.staff.submit(f"{CLASS}/submissions", sent)
    server.settle()
    return response


def set_deadline(root):
    settings = root / "grading.yml"
    late = "timezone: Europe/Berlin\nlate: {percent_per_day: 10, max_percent: 50}\n"
    settings.write_text(f"{late}{settings.read_text()}    due: 2020-01-01 12:00\n")


def test_decisions_follow_their_answers(server):
    ana, root = server.visitor(server.enrol()["ana"]), server.root
    ana.upload(work(root, answer="answer = 41"))
    server.decide("mark", "ana", question="essay", points="4")
    server.decide("mark", "ana", question="plot", points="2")
    server.decide("override", "ana", question="answer", points="0,5", reason="Nearly")
    assert outcome(server) == ("8.5", "graded")

    tests = root / "tests/hidden/hw/test_hw.py"
    tests.write_text(tests.read_text().replace('("double"', '("double", points=2'))
    server.staff.submit(f"{CLASS}/regrade")
    assert outcome(server) == ("10.5", "graded")

    ana.upload(work(root, answer="answer = 41", essay="It is still linear."))
    assert outcome(server) == ("6.5", "waiting for a mark")
    assert "essay has changed since its mark of 4" in words(
        server.staff.get(f"{CLASS}/mark?question=essay")
    )

    ana.upload(work(root, answer="answer = 42"))  # with the essay that was marked
    assert outcome(server) == ("11", "answer changed")
    assert "answer has changed since its override of 0.5" in words(server.staff.get(CLASS))
    server.decide("override", "ana", question="answer", withdraw="yes", reason="Now right")
    assert outcome(server) == ("11", "graded")
    page = words(server.staff.get(f"{CLASS}/submission?student=ana"))
    assert re.search(r"\d:\d\d Override of answer withdrawn Now right .* 0.5, in place of 0 Nearly", page)  # fmt: skip


def test_a_doubtful_decision_stores_nothing(server):
    ana = server.visitor(server.enrol()["ana"])
    ana.upload(work(server.root))
    server.decide("mark", "ana", question="essay", points="4")
    for what, fields, message in [
        ("mark", {"question": "essay", "points": "6"}, "Give a number from 0 to 5"),
        ("mark", {"question": "essay", "points": "nan"}, "is not a score"),
        ("mark", {"question": "essay", "points": "3"}, "Say why it changes"),
        ("mark", {"question": "plot", "points": "1", "submission": "999"}, "no such page"),
        ("override", {"question": "answer", "points": "1", "submission": "9"}, "Another attempt"),
        ("mark", {"question": "double", "points": "1"}, "no such page"),
        ("override", {"question": "answer", "points": "0"}, "Give a reason"),
        ("override", {"question": "essay", "points": "0", "reason": "a"}, "no score for essay"),
        ("extension", {"until": "2020-01-01T00:00", "reason": "a"}, "Check the date"),
        ("extension", {"until": "0001-01-01T00:00", "reason": "a"}, "Check the date"),
        ("extension", {"until": "9999-12-31T23:59", "reason": "a"}, "Check the date"),
        ("extension", {"until": "soon", "reason": "a"}, "date and time"),
    ]:
        response = server.decide(what, "ana", **fields)
        assert response.is_client_error
        assert message in words(response)
    assert outcome(server) == ("7", "waiting for a mark")


def test_a_total_can_include_extra_credit(server):
    tests = server.root / "tests/hidden/hw/test_hw.py"
    tests.write_text(tests.read_text().replace('("answer"', '("answer", extra_credit=True'))
    server.staff.submit(f"{CLASS}/regrade")
    drop(server, {"ana.ipynb": work(server.root)})
    refused = server.decide("override", "ana", points="10.5", reason="Oral exam")
    assert "Give a number from 0 to 10." in words(refused)
    server.decide("override", "ana", points="10", reason="Oral exam")
    assert (outcome(server), server.grades()["ana"]["max"]) == (("10", "set by hand"), "9")


def test_work_with_no_score_can_be_given_a_total(server):
    assert "nothing was stored" in drop(server, {"gradebook.csv": ROSTER}).text
    drop(server, {"ana.ipynb": b"{", "bo.ipynb": work(server.root)})
    assert list(server.grades()) == ["ana", "bo"]
    assert outcome(server) == ("", "unreadable")
    server.decide("override", "ana", points="7", reason="Staff only", comment="From your PDF.")
    assert outcome(server) == ("7", "set by hand")
    server.staff.submit(f"{CLASS}/publish")
    page = words(server.visitor(server.enrol()["ana"]).get(TASK))
    assert ("7 / 10" in page, "From your PDF." in page, "Staff only" in page) == (True, True, False)
    assert kit.grades(server.root / "results/hw")["ana"]["total"] == "7"


def test_an_extension_lifts_the_penalty_and_delays_the_report(root):
    set_deadline(root)
    with Server(root) as server:
        ana, bo, _ = map(server.visitor, server.enrol().values())
        assert "costs 50% of the maximum" in words(ana.get(TASK))
        for student in ana, bo:
            student.upload(work(root))
        server.decide("extension", "ana", until="2100-01-01T12:00", reason="Ill")
        assert [row["total"] for row in server.grades().values()] == ["3", "1.5"]

        server.staff.submit(f"{CLASS}/publish")
        again = work(root, essay="Second thoughts.")
        assert [each.get(f"{TASK}/report").status_code for each in (ana, bo)] == [404, 200]
        assert [each.upload(again).status_code for each in (ana, bo)] == [200, 409]
        server.decide("extension", "ana", waive="yes", reason="Done now")
        assert "3 / 3" in words(ana.get(TASK))

        server.staff.submit(f"{CLASS}/publish", withdraw="yes")
        assert bo.get(f"{TASK}/report").status_code == 404


def test_work_from_the_lms_reaches_its_own_student(server):
    ana, bo, _ = map(server.visitor, server.enrol().values())
    files = {"limaana_4821_9001_hw.ipynb": work(server.root, essay="By Ana.")}
    drop(server, {"submissions.zip": kit.zipped(files)})
    assert words(server.staff.get(CLASS, params={"show": "did not submit"})).count("Li, Bo") == 1
    assert "Lima, Ana" not in server.staff.get(CLASS, params={"show": "did not submit"}).text
    server.staff.submit(f"{CLASS}/publish")
    assert ["By Ana." in each.get(TASK).text for each in (ana, bo)] == [True, False]


def test_a_name_alone_gives_nobody_anothers_report_or_grade(server):
    ana, bo, _ = map(server.visitor, server.enrol().values())
    ana.upload(work(server.root))
    drop(server, {"Bo Li.ipynb": work(server.root, essay="By a namesake.")})
    server.decide("override", "ana", points="9", reason="So that it is final")
    server.staff.submit(f"{CLASS}/publish")
    assert "By a namesake." not in bo.get(TASK).text
    other_section = {"roster": ("b.csv", ROSTER.replace("4821,ana", "9999,alima7"))}
    assert (
        "ana: matches nobody"
        in server.staff.submit(f"{CLASS}/export", other_section, to="canvas").text
    )


def test_a_second_roster_neither_splits_nor_merges_people(server):
    links = server.enrol("id,name\n1,Cy Ng\n,Gus Ra")
    assert server.enrol("id,name\n1,Ed Oh").keys() - links.keys() == {"1 #3"}
    links = server.enrol("id,name\n1,Ed Oh")
    assert server.enrol('id,name,email\n1,"Ng, Cy",\n,Gus Ra,gus@example.edu') == links


def test_an_extension_reaches_work_that_comes_later_through_the_lms(root):
    set_deadline(root)
    with Server(root) as server:
        ana = server.visitor(server.enrol()["ana"])
        server.decide("extension", "ana", until="2020-01-05T12:00", reason="Ill")
        name = "5-77 - Ana Lima - Jan 4, 2020 1100 AM/hw.ipynb"
        drop(server, {"download.zip": kit.zipped({name: work(root)})})
        assert outcome(server, "Ana Lima_5")[0] == "3"
        ana.upload(work(root))
        server.settle()
        assert [(s, row["attempts"]) for s, row in server.grades().items()] == [("Ana Lima_5", "2")]


def test_a_mark_does_not_outlast_its_picture_or_its_worth(server):
    ana, root = server.visitor(server.enrol()["ana"]), server.root

    def hand_in(picture):
        document = json.loads(work(root, essay="![](attachment:a.png)"))
        cell = next(each for each in document["cells"] if "attachment" in each["source"])
        cell["attachments"] = {"a.png": {"image/png": picture}}
        ana.upload(json.dumps(document))
        return server.grades()["ana"]["essay"]

    hand_in("QQ==")
    server.decide("mark", "ana", question="essay", points="5")
    assert [hand_in("Qg=="), hand_in("QQ==")] == ["", "5"]
    master = root / "reference/hw/hw.py"
    master.write_text(master.read_text().replace("points: 5", "points: 3"))
    server.staff.submit(f"{CLASS}/regrade")
    assert outcome(server) == ("3", "waiting for a mark")


def test_looking_at_old_grades_does_not_regrade_them(root):
    kit.autograder("grade", "hw", kit.write(root / "ana.ipynb", work(root)), cwd=root)
    tests = root / "tests/hidden/hw/test_hw.py"
    tests.write_text(tests.read_text().replace('("double"', '("double", points=2'))
    with Server(root) as server:
        assert "They stand until you regrade" in server.staff.get(CLASS).text
        assert outcome(server)[0] == "3"
        server.visitor(server.enrol()["bo"]).upload(work(root))
        assert [row["total"] for row in server.grades().values()] == ["5", "5"]


def test_an_otter_file_is_served_without_a_course(root, tmp_path):
    (folder := tmp_path / "elsewhere").mkdir()
    with Server(folder, str(root / "assignments/hw/hw.ipynb")) as server:
        ana = server.visitor(server.enrol()["ana"])
        receipt = ana.upload(work(root)).url
        kit.eventually(lambda: "Passed" in ana.get(receipt).text)
        assert ana.get(f"{TASK}/handout").status_code == 404


def test_a_class_of_2000_comes_a_page_at_a_time(tmp_path):
    record(tmp_path, [Sent(f"s{n:04}", n % 11) for n in range(2000)])
    with Server(tmp_path) as server:

        def students(**query):
            return re.findall(r">(s\d+)<", server.staff.get(CLASS, params=query).text)

        assert students(page=20) == [f"s{n}" for n in range(1900, 2000)]
        assert students(sort="-total")[:2] == ["s0010", "s0021"]
        assert students(search="S199", show="needs a look") == ["s1991"]
        assert "2000 of 2000 submissions scored" in server.staff.get(f"{CLASS}/report").text
        assert (
            field(server.staff.get(f"{CLASS}/submission?student=s0007").text, "submission") == "8"
        )
