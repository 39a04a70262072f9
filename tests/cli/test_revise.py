"""A term from the command line, with the real grader: resubmissions, the wrong zip, regrades."""

import os
import subprocess
from dataclasses import replace

import pytest

import kit
from autograder.course.assignment import BUNDLED, Course
from autograder.course.samples import sample_class
from autograder.errors import UserError
from autograder.gradebook.book import open_book
from autograder.grading import intake
from autograder.lms.systems import READERS
from autograder.submissions.discovery import discover
from kit import ANSWER, DOUBLE, ipynb
from lms_kit import Sent, class_grades, record

SLOW = "import time\nend = time.process_time() + 1.5\nwhile time.process_time() < end: pass"


@pytest.fixture
def run(tmp_path):
    def run(*arguments, status=0, **options):
        done = kit.autograder(*arguments, cwd=tmp_path, **options)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stderr if status else done.stdout

    kit.make_course(tmp_path)
    return run


def totals(root):
    return {student: row["total"] for student, row in kit.grades(root / "results/hw").items()}


def test_known_work_changes_nothing_and_a_batch_can_be_taken_back(run, tmp_path):
    kit.write(tmp_path / "subs/ana.ipynb", ipynb(ANSWER))
    kit.write(tmp_path / "subs/bo.ipynb", ipynb(DOUBLE))
    kit.write(tmp_path / "again/ana.ipynb", ipynb(DOUBLE, ANSWER))
    kit.write(tmp_path / "again/cy.ipynb", ipynb(ANSWER))
    run("grade", "hw", "subs")
    change = "ana: 1 / 3 -> 3 / 3 (another attempt counts, double 0 -> 2)"
    assert f"Changed (1):\n  {change}\n" in run("grade", "hw", "again")
    assert "Changed" not in run("grade", "hw", "subs")
    assert totals(tmp_path) == {"ana": "3", "bo": "2", "cy": "1"}

    said = run("attempts", "hw", "ana", "--choose", "1")
    assert ("ana: 3 / 3 -> 1 / 3" in said, "1 from the tests, counts" in said) == (True, True)
    assert "cy: 1 / 3 -> no submission" in run("undo", "hw")
    assert totals(tmp_path) == {"ana": "1", "bo": "2"}
    assert sorted(os.listdir(tmp_path / "results/hw/feedback")) == ["ana.html", "bo.html"]
    history = run("history", "hw")
    assert all(text in history for text in ("Took in again, a batch of 2", "[undone]", change))
    assert "has no such attempt" in run("attempts", "hw", "ana", "--set-aside", "2", status=1)


def test_a_change_to_any_file_that_a_test_reads_regrades_the_class(run, tmp_path):
    reads = 'float(__import__("pathlib").Path("reference/keys/answer.txt").read_text())'
    kit.make_course(tmp_path, kit.TESTS.replace("student.answer, 42)", f"student.answer, 42, atol={reads})"))  # fmt: skip
    key = kit.write(tmp_path / "reference/keys/answer.txt", "0")
    run("grade", "hw", kit.write(tmp_path / "ana.ipynb", ipynb(DOUBLE, "answer = 41.5")))
    with open_book(Course.find(tmp_path).assignment("hw")) as book:
        book.publish("tutor")
    key.write_text("1")
    said = run("grade", "hw", kit.write(tmp_path / "late.ipynb", ipynb(ANSWER)))
    assert "The tests changed.\nChanged (1):\n  ana: 2 / 3 -> 3 / 3 (answer 0 -> 1)\n" in said
    assert totals(tmp_path) == {"ana": "2", "late": "1"}
    assert "Aborted" in run("accept", "hw", status=1, stdin=subprocess.DEVNULL)
    assert "Accepted 1 change." in run("accept", "hw", "--yes")
    assert totals(tmp_path) == {"ana": "3", "late": "1"}


def test_more_time_and_a_corrupt_zip_outlast_a_regrade(run, tmp_path):
    corrupt = kit.zipped({"hw.ipynb": ipynb(ANSWER)})[:-30]
    kit.write(tmp_path / "subs/bo.zip", corrupt)
    kit.write(tmp_path / "subs/ana.ipynb", ipynb(DOUBLE, f"exec({SLOW + chr(10) + ANSWER!r})"))
    run("grade", "hw", "subs")
    assert "ana: 2 / 3 -> 3 / 3" in run("grade", "hw", "subs/ana.ipynb", "--time-limit", "9")
    assert "(2 unchanged" in run("grade", "hw", "subs")
    assert "No grade changed." in run("regrade", "hw")
    assert [(row["total"], row["status"]) for row in kit.grades(tmp_path / "results/hw").values()] == [("3", "graded"), ("", "unreadable")]  # fmt: skip
    with open_book(Course.find(tmp_path).assignment("hw")) as book:
        assert book.reader.files(book.find("bo").attempts[0].submission) == {"bo.zip": corrupt}
    assert "Nobody is called `zed`" in run("regrade", "hw", "zed", status=1)


def test_a_manual_question_that_is_worth_nothing_adds_and_holds_up_nothing(run, tmp_path):
    survey = "\n# %% [raw]\n# # BEGIN QUESTION\n# name: survey\n# manual: true\n# points: 0\n\n# %% [raw]\n# # END QUESTION\n"
    kit.make_course(tmp_path, master=kit.MASTER + survey)
    run("grade", "hw", kit.write(tmp_path / "ana.ipynb", ipynb(DOUBLE, ANSWER)))
    row = kit.grades(tmp_path / "results/hw")["ana"]
    assert (row["total"], row["max"], row["status"]) == ("3", "3", "graded")


def test_another_assignments_download_stops_before_it_changes_anything(run, tmp_path):
    run("grade", "hw", kit.write(tmp_path / "libo_1_11_hw.ipynb", ipynb(DOUBLE, ANSWER)))
    other = ipynb("other = 1", otter={"assignment_name": "lab"})
    kit.write(
        tmp_path / "lab.zip", kit.zipped({f"libo_{n}_2{n}_lab.ipynb": other for n in (1, 2, 3)})
    )
    assert "nothing was stored. If it is, add --force" in run("grade", "hw", "lab.zip", status=1)
    assert list(class_grades(Course.find(tmp_path).assignment("hw")).totals) == [3]
    assert "libo_1: 3 / 3 -> wrong assignment" in run("grade", "hw", "lab.zip", "--force")


@pytest.mark.parametrize("has_label", [True, False])
def test_each_bundled_class_is_taken_for_its_own_assignment_alone(tmp_path, has_label):
    """Without the others' solutions to go by, as when the later one is not written yet."""
    course = Course.find(BUNDLED)
    for name in course.names:
        for sample in sample_class(course.assignment(name)):
            content = (
                sample.content if has_label else sample.content.replace(b"assignment_name", b"x")
            )
            kit.write(tmp_path / name / f"{sample.student}.ipynb", content)
    for name in course.names:
        own = course.assignment(name)
        alone = replace(own, root=tmp_path, signature=replace(own.signature, others={}))
        with open_book(alone) as book:
            for sent in course.names:
                batch = discover([tmp_path / sent], alone.signature, readers=READERS)
                if sent == name:
                    intake.check_batch(book, batch, "")
                else:
                    pytest.raises(UserError, intake.check_batch, book, batch, "")


def test_people_are_added_merged_separated_and_dropped(run, tmp_path):
    record(tmp_path, [Sent("bli", 5)])
    record(tmp_path, [Sent("hw_final", 9)])
    kit.write(tmp_path / "r.csv", "Name,NetID,Year\nBo Li,bli,2\nAl Wu,awu,1")
    assert run("students", "add", "r.csv").startswith(
        "r.csv has 2 students, 2 of them new.\n"
        "These columns of the roster were not read as a name or an id: Year.\n"
    )
    assert "hw_final (unmatched)" in run("students", "list")
    assert "Changed in hw (1):\n  bli: 5 / 10 -> 9 / 10" in run(
        "students", "merge", "hw_final", "Bo Li"
    )
    assert run("students", "list", "final") == "bli (enrolled): Bo Li, hw_final\n"
    assert "bli: 9 / 10 -> 5 / 10" in run("students", "separate", "hw_final")
    assert "bli: 5 / 10 -> no submission" in run("students", "drop", "bli")
    assert "bli: no submission -> 5 / 10" in run("students", "restore", "bli")
