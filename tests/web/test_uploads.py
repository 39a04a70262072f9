"""What becomes of what students send."""

import io
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil

import kit
from web_kit import CLASS, TASK, Server, field, words, work


def test_a_kill_among_300_uploads_loses_none_that_was_acknowledged(server):
    links = server.enrol("username\n" + "\n".join(f"s{n:03}" for n in range(300)))
    visitor, acknowledged = server.visitor(), {}
    halfway, back = threading.Event(), threading.Event()

    def hand_in(student):
        content = work(server.root, answer=f"answer = {42 + int(student[1:]) % 2}  # {student}")
        cookie = visitor.get(links[student], headers={"Cookie": ""}, follow_redirects=False)
        headers = {"Cookie": cookie.headers["set-cookie"].partition(";")[0]}
        csrf = field(visitor.get(TASK, headers=headers).text, "csrf")
        sent = {"data": {"csrf": csrf}, "files": {"notebook": ("hw.ipynb", content)}}
        response = visitor.post(TASK, **sent, headers=headers, follow_redirects=False)
        acknowledged[student] = response.headers["location"], headers, content
        if len(acknowledged) >= 150:
            halfway.set()

    def persist(student):
        try:
            hand_in(student)
        except httpx.TransportError:
            assert back.wait(120)
            hand_in(student)

    with ThreadPoolExecutor(12) as pool:
        outcomes = pool.map(persist, links)
        assert halfway.wait(120)
        server.process.kill()
        server.process.wait()
        assert len(acknowledged) < 300
        server.start()
        back.set()
        list(outcomes)

    grades = server.grades()
    assert [row["total"] for row in grades.values()] == ["3", "2"] * 150
    assert {row["attempts"] for row in grades.values()} == {"1"}
    for receipt, headers, content in acknowledged.values():
        assert visitor.get(f"{receipt}/files", headers=headers).content == content
    for receipt, headers, _ in acknowledged.values():
        kit.eventually(lambda: "Passed" in visitor.get(receipt, headers=headers).text)  # noqa: B023


def test_an_upload_that_waits_holds_back_the_earlier_grade(root):
    with Server(root) as server:
        ana = server.visitor(server.enrol()["ana"])
        ana.upload(work(root, answer="answer = 0"))
        server.settle()
        slow = work(root, answer="import time\ntime.sleep(4)\nanswer = 42")
        ana.post(TASK, data={"csrf": ana.csrf}, files={"notebook": ("a.ipynb", slow)}, follow_redirects=False)  # fmt: skip
    assert (server.process.returncode, server.errors) == (0, "")
    assert "ana: being graded" in kit.autograder("export", "hw", "--to", "csv", cwd=root).stdout
    with Server(root) as server:
        assert server.grades()["ana"]["total"] == "3"


def test_the_wrong_file_does_not_replace_a_good_attempt(server):
    ana = server.visitor(server.enrol()["ana"])
    ana.upload(good := work(server.root))
    for name, content, why in [
        ("hw.pdf", b"%PDF", "no .ipynb or .py file to grade: it holds hw.pdf"),
        ("helper.py", b"scale = 2", "Your last attempt stands"),
        ("hw.ipynb", good[:500], "hw.ipynb is cut short"),
        ("hw.zip", kit.zipped({"../hw.ipynb": good}), "points outside its folder"),
        ("hw.zip", kit.zipped({"hw.ipynb": good, "big": bytes(51 << 20)}), "limit is 50 MB"),
    ]:
        response = ana.upload(content, name)
        assert response.is_client_error
        assert why in words(response)
    assert ana.upload(good).url.path.endswith("/attempts/1")
    assert [(row["attempts"], row["total"]) for row in server.grades().values()] == [("1", "3")]


def test_a_notebook_can_bring_its_own_files(server):
    notebook = work(server.root, answer="from mine import answer")
    files = [("notebook", ("C:\\work\\hw.ipynb", notebook)), ("notebook", ("mine.py", "answer=42"))]
    server.visitor(server.enrol()["ana"]).submit(TASK, files)
    assert server.grades()["ana"]["total"] == "3"


def test_the_handout_has_its_data_and_no_solution(server):
    content = server.visitor(server.enrol()["ana"]).get(f"{TASK}/handout").content
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        names = {"data/Shared.csv", "hw/hw.ipynb", "hw/prices.csv", "hw/tests/double.py"}
        assert names <= set(archive.namelist())
        assert b"marking guide" not in archive.read("hw/hw.ipynb")


def test_one_students_flood_is_refused_and_holds_up_nobody(server):
    ana, bo, _ = map(server.visitor, server.enrol().values())
    assert [ana.upload(b"").status_code for _ in range(31)] == [422] * 30 + [429]
    assert "Handed in" in bo.upload(work(server.root)).text
    assert bo.post(TASK, content=iter([b"of no stated size"])).status_code == 411


def test_judges_that_were_killed_are_replaced(server):
    ana = server.visitor(server.enrol()["ana"])
    for child in psutil.Process(server.process.pid).children():
        child.kill()
    receipt = ana.upload(work(server.root)).url
    kit.eventually(lambda: "Passed" in ana.get(receipt).text)
    assert server.grades()["ana"]["total"] == "3"


def test_uploads_wait_while_the_tests_are_broken(server):
    ana, tests = server.visitor(server.enrol()["ana"]), server.root / "tests/hidden/hw/test_hw.py"
    tests.write_text(tests.read_text().replace("42", "43"))
    server.staff.submit(f"{CLASS}/regrade")
    receipt = ana.upload(work(server.root)).url
    kit.eventually(lambda: "your upload is safe" in ana.get(receipt).text)
    assert "test_answer" not in ana.get(receipt).text
    kit.eventually(
        lambda: "reference fails test_hw.py::test_answer" in server.staff.get(CLASS).text
    )
    tests.write_text(tests.read_text().replace("43", "42"))
    kit.eventually(lambda: "Passed" in ana.get(receipt).text)
    assert server.grades()["ana"]["total"] == "3"
