import os
import resource
import signal
import subprocess
import sys

import psutil
import pytest

import kit
from autograder.course.assignment import Course
from autograder.grading.cache_keys import AssignmentHasher, environment_hash
from kit import ANSWER, DOUBLE, autograder, eventually, grades, ipynb, stored

GRADE = "grade", "hw", "class"
TROUBLES = [
    "import os; os._exit(1)",
    "sum(range(10**11))",
    "import numpy; numpy.ones(10**9)",
    "import random; answer += random.random() < 0.5",
    "def double(x): return 2 * x if x == 3 else exit()",
]


@pytest.fixture
def course(tmp_path):
    (tmp_path / "scratch").mkdir()
    return kit.make_course(tmp_path)


def enrol(course, size):
    """Every fifth student is troubled."""
    for n in range(size):
        trouble = TROUBLES[n // 5 % len(TROUBLES)] if n % 5 == 0 else f"n = {n}"
        kit.write(course / f"class/s{n:03}.ipynb", ipynb(DOUBLE, ANSWER, trouble))


def start(course, *options):
    environment = os.environ | {"TMPDIR": str(course / "scratch")}
    return kit.start(*GRADE, *options, cwd=course, env=environment, start_new_session=True)


def assert_nothing_is_left(course):
    eventually(lambda: not kit.processes_in(course), seconds=15)
    assert os.listdir(course / "scratch") == []


def test_a_class_killed_three_times_gets_the_grades_of_an_undisturbed_run(course):
    enrol(course, 300)
    limit = "--time-limit", "0.5"
    for number, count in (signal.SIGKILL, 40), (signal.SIGINT, 120), (signal.SIGKILL, 200):
        with start(course, *limit) as process:
            eventually(lambda count=count: stored(course) >= count)
            os.killpg(process.pid, number)
            assert "Traceback" not in process.communicate()[1]
        assert_nothing_is_left(course)
        assert not (course / "results/hw/grades.csv").exists()
    before = stored(course)
    assert f"({before} unchanged" in autograder(*GRADE, *limit, cwd=course).stdout
    (course / "gradebook.sqlite").unlink()
    autograder(*GRADE, *limit, "--out", "calm", "--jobs", "3", cwd=course)
    assert grades(course / "results/hw") == grades(course / "calm")
    assert [row["status"] for row in grades(course / "calm").values()].count("review") == 36


@pytest.mark.parametrize("victim", ["command", "judge", "warm parent"])
def test_a_kill_leaves_no_student_running(course, victim):
    spin = "!sleep 50 >/dev/null &\nopen('started', 'w')\nsum(range(10**10))"
    kit.write(course / "class/a.ipynb", ipynb(DOUBLE, ANSWER, spin))
    with start(course, "--time-limit", "3") as process:
        eventually(lambda: any("started" in names for *_, names in os.walk(course / "scratch")))
        (judge,) = psutil.Process(process.pid).children()
        (parent,) = (each for each in judge.children() if "sandbox.parent" in each.cmdline()[-1])
        {"command": process, "judge": judge, "warm parent": parent}[victim].kill()
        process.communicate()
    assert_nothing_is_left(course)
    if victim != "command":
        assert grades(course / "results/hw")["a"]["status"] in ("grader error", "review")
        assert grades(course / "results/hw")["a"]["total"] in ("", "3")


def test_a_gradebook_that_cannot_grow_loses_nothing(course):
    for n in range(8):
        kit.write(course / f"class/s{n}.ipynb", ipynb(DOUBLE, ANSWER, f"# {n}" * 50_000))

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (600_000, 600_000))

    stopped = autograder(*GRADE, cwd=course, preexec_fn=little_room)
    assert (stopped.returncode, "Traceback" in stopped.stderr) == (1, False)
    assert stored(course) < 8
    autograder(*GRADE, cwd=course)
    assert [row["total"] for row in grades(course / "results/hw").values()] == ["3"] * 8


def test_a_full_scratch_disk_is_nobodys_zero(course):
    saves = "open('copy', 'wb').write(bytes(5 * 10**6))\nsize = 1 / len(open('copy').read())"
    kit.write(course / "class/a.ipynb", ipynb(f"{saves}\n{DOUBLE}", ANSWER))
    mount = 'mount -t tmpfs -o size=2m none "$TMPDIR" && exec "$@"'
    command = ["unshare", "-rm", "sh", "-c", mount, "-", sys.executable, "-m", "autograder"]
    if subprocess.run(["unshare", "-rm", "true"], capture_output=True).returncode:
        pytest.skip("a small disk needs a mount namespace")
    environment = os.environ | {"TMPDIR": str(course / "scratch")}
    subprocess.run([*command, *GRADE], cwd=course, env=environment, capture_output=True, check=True)
    assert grades(course / "results/hw")["a"]["status"] == "grader error"
    autograder(*GRADE, cwd=course)
    assert grades(course / "results/hw")["a"]["total"] == "3"


def test_two_runs_at_once_agree(course):
    enrol(course, 20)
    with start(course) as first, start(course) as second:
        assert [first.communicate()[1], second.communicate()[1]] == ["", ""]
    together = grades(course / "results/hw")
    assert "(20 unchanged" in autograder(*GRADE, cwd=course).stdout
    assert grades(course / "results/hw") == together


def test_a_rerun_grades_only_the_submission_that_changed(course):
    enrol(course, 3)
    autograder(*GRADE, cwd=course)
    kit.write(course / "class/s001.ipynb", ipynb(DOUBLE))
    assert "(2 unchanged" in autograder(*GRADE, cwd=course).stdout
    assert (stored(course), grades(course / "results/hw")["s001"]["total"]) == (4, "2")


@pytest.mark.parametrize(
    ("path", "addition", "matters"),
    [
        ("tests/hidden/hw/test_hw.py", "#", True),
        ("tests/hidden/hw/cases.csv", "1", True),
        ("tests/hidden/conftest.py", "#", True),
        ("tests/hidden/shared/helpers.py", "#", True),
        ("reference/hw/hw.py", "#", True),
        ("reference/hw/expected.csv", "1", True),
        ("reference/data/Shared.csv", "1", True),
        ("grading.yml", "    limits: {seconds: 9}", True),
        ("site/new-1.0.dist-info/METADATA", "", True),
        ("grading.yml", "    show: all", True),
        ("grading.yml", "    title: New", False),
        ("grading.yml", "    due: 2027-03-05 23:59\ntimezone: UTC\nlate: {max_percent: 5}", False),
        ("tests/hidden/hw/__pycache__/a.pyc", "", False),
    ],
)
def test_what_a_stored_result_depends_on(course, monkeypatch, path, addition, matters):
    monkeypatch.syspath_prepend(course / "site")

    def hashes():
        return AssignmentHasher(Course.find(course).assignment("hw")).hash(()), environment_hash()

    before = hashes()
    file = course / path
    kit.write(file, (file.read_text() if file.exists() else "") + addition)
    assert (hashes() != before) is matters


def test_grading_one_late_student_keeps_the_class_in_that_folder(course):
    enrol(course, 2)
    kit.write(course / "late.ipynb", ipynb(DOUBLE))
    autograder(*GRADE, cwd=course)
    autograder("grade", "hw", "late.ipynb", cwd=course)
    autograder("grade", "hw", "late.ipynb", "--out", "alone", cwd=course)
    assert list(grades(course / "results/hw")) == ["late", "s000", "s001"]
    assert list(grades(course / "alone")) == ["late"]


@pytest.mark.parametrize("arguments", [["class", "--out", "class"], ["."]])
def test_results_and_solutions_are_not_taken_for_submissions(course, arguments):
    enrol(course, 1)
    assert "nobody's submission" in autograder("grade", "hw", *arguments, cwd=course).stderr
