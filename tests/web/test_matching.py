"""Who is who in the app, and taking back what was done there."""

import json
import re

import kit
from web_kit import CLASS, ROSTER, TASK, Server, field, words, work

PLAIN = "Name,Student No.,University Email\nZoë Okafor,70001,zo@example.edu\nBo Li,70002,b1@example.edu\nBo Li,70003,b2@example.edu\nAl Wu,70004,al@example.edu\n"


def drop(server, files, **fields):
    sent = {"submissions": ("download.zip", kit.zipped(files))}
    response = server.staff.submit(f"{CLASS}/submissions", sent, **fields)
    server.settle()
    return response


def ids(page, name):
    return re.findall(rf'name="{name}" value="(\d+)"', page.text)


def test_a_canvas_zip_meets_a_plain_roster(server):
    links, staff = server.enrol(PLAIN), server.staff
    zoe, bo = (server.visitor(links[each]) for each in ("zo@example.edu", "b2@example.edu"))
    names = "okaforzoe_4801", "libo_4802", "libo_4803"
    drop(server, {f"{name}_9{n}_hw.ipynb": work(server.root, essay=f"By {name}.") for n, name in enumerate(names)})  # fmt: skip
    for search in "Zoë Okafor", "okafor zoe", "ZO@example", "70001", "4801":
        assert re.findall(r"<small>(\w+)</small>", staff.get(CLASS, params={"search": search}).text) == ["okaforzoe_4801"]  # fmt: skip
    absent = words(staff.get(CLASS, params={"show": "did not submit"})).partition("Search")[2]
    assert ("Al Wu" in absent, "Bo Li" in absent) == (True, False)

    page = staff.get(CLASS)
    staff.submit(f"{CLASS}/match", sender=ids(page, "sender")[1], person=ids(page, "person")[1])
    page = staff.submit(f"{CLASS}/publish")
    assert "1 of the 3 students with a grade can see their report" in words(page)
    assert "okaforzoe_4801 is Zoë Okafor" in words(page)
    assert "Not matched to anybody on a roster (1) libo_4802" in words(page)
    assert ("By libo_4803." in bo.get(TASK).text, "By okafor" in zoe.get(TASK).text) == (
        True,
        False,
    )
    page = staff.submit(f"{CLASS}/confirm", identity=ids(page, "identity"))
    assert ("2 of the 3 students" in words(page), "By okafor" in zoe.get(TASK).text) == (True, True)


def test_people_are_merged_separated_and_dropped(server):
    links, staff = server.enrol(ROSTER + '"Lima, A.",4824,alima,A,\n'), server.staff
    first, second = (server.visitor(links[each]) for each in ("ana", "alima"))
    first.upload(work(server.root, answer="answer = 1"))
    second.upload(work(server.root))
    page = staff.submit("/staff/students/merge", student="alima", into="Ana Lima")
    assert [(s, row["total"], row["attempts"]) for s, row in server.grades().items()] == [("ana", "3", "2")]  # fmt: skip
    assert all("Attempt 2" in each.get(TASK).text for each in (first, second))
    staff.submit("/staff/students/separate", student="ana", identity=ids(page, "identity")[1])
    assert {s: row["total"] for s, row in server.grades().items()} == {"alima": "3", "ana": "2"}
    staff.submit("/staff/students/drop", student="alima")
    assert (second.get("/").status_code, list(server.grades())) == (403, ["ana"])
    staff.submit("/staff/students/undo", event=field(staff.get("/staff/students").text, "event"))
    assert (second.get("/").status_code, list(server.grades())) == (200, ["alima", "ana"])


def test_the_wrong_zip_reaches_no_student_and_is_undone(server):
    ana, staff = server.visitor(server.enrol()["ana"]), server.staff
    drop(server, {"limaana_4821_9001_hw.ipynb": work(server.root)})
    staff.submit(f"{CLASS}/publish")
    later = {"limaana_4821_9901_lab.ipynb": kit.ipynb(*(f"x{n} = {n}" for n in range(9)))}
    assert "nothing was stored" in drop(server, later).text
    drop(server, later, force="yes")
    assert "3 / 3" in words(ana.get(TASK))
    assert "Lima, Ana 3 / 3 0 / 3 another attempt counts" in words(staff.get(f"{CLASS}/changes"))
    assert "Left out, change to accept" in staff.submit(f"{CLASS}/export", {"roster": ("r.csv", ROSTER)}, to="canvas").text  # fmt: skip

    page = staff.submit(f"{CLASS}/changes/undo", event=field(staff.get(CLASS).text, "event"))
    assert ("To accept" in page.text, server.grades()["limaana_4821"]["total"]) == (False, "3")
    page = staff.submit(
        f"{CLASS}/changes/undo", event=field(page.text, "event")
    )  # which restores it
    staff.submit(f"{CLASS}/changes/accept", revision=field(page.text, "revision"))
    assert "0 / 3" in words(ana.get(TASK))
    attempt = ids(staff.get(f"{CLASS}/submission?student=ana"), "attempt")[0]
    staff.submit(f"{CLASS}/attempt", student="ana", attempt=attempt, action="CHOOSE")
    assert "3 / 3" in words(ana.get(TASK))


def test_a_blank_handout_replaces_nothing(server):
    ana, bo, cy = map(server.visitor, server.enrol().values())
    handout = (server.root / "assignments/hw/hw.ipynb").read_bytes()
    added = json.loads(handout)
    added["cells"].append(json.loads(kit.ipynb("print(answer)\nscratch = 1"))["cells"][0])
    ana.upload(work(server.root))
    drop(server, {"libo_4822_9002_hw.ipynb": work(server.root)})
    for student in ana, bo:
        for blank in handout, json.dumps(added):
            response = student.upload(blank)
            assert (response.status_code, "last attempt stands" in response.text) == (422, True)
    assert "Handed in" in cy.upload(handout).text
    receipt = ana.upload(work(server.root, double="def double(x):\n    return x")).url
    kit.eventually(lambda: "passes fewer public checks than attempt 1" in ana.get(receipt).text)
    assert [row["total"] for row in server.grades().values()] == ["1", "0", "3"]


def test_uploads_to_a_zip_wait_until_staff_say_which_files_are_secret(tmp_path):
    test = {"name": "q1", "suites": [{"cases": [{"code": ">>> answer\n42", "hidden": False}]}]}
    files = {"tests/q1.py": f"test = {test}", "files/data.csv": "42", "files/labels.csv": "SECRET_LABEL"}  # fmt: skip
    kit.write(tmp_path / "hw.zip", kit.zipped(files))
    notebook = kit.ipynb("answer = int(open('data.csv').read())  # q1", "raise ValueError(open('labels.csv').read())")  # fmt: skip
    with Server(tmp_path, "hw.zip") as server:
        ana = server.visitor(server.enrol()["ana"])
        assert ana.upload(notebook).status_code == 409
        server.staff.submit(f"{CLASS}/shared", file="1")
        receipt = ana.upload(notebook).url
        kit.eventually(lambda: "Passed" in ana.get(receipt).text)
        assert "SECRET_LABEL" not in ana.get(receipt).text
    assert server.errors == ""
