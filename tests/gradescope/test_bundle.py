"""Gradescope's folders, laid out here, and the zip's own scripts run in them."""

import io
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import zipfile
from importlib import metadata
from pathlib import Path

import psutil
import pytest
from packaging.utils import canonicalize_name

import kit
import nbgrader_kit
from autograder.course.assignment import Course
from autograder.course.locate import locate
from autograder.environment import installer
from autograder.gradescope.bundle import bundle
from kit import ANSWER, DOUBLE, ipynb

pytestmark = pytest.mark.xdist_group("gradescope")  # so that setup.sh is run once

PUBLIC = "# %% [raw]\n# # BEGIN TESTS\n\n# %%\nassert answer % 2 == 0\n\n# %% [raw]\n# # END TESTS"
MASTER = kit.MASTER.replace(ANSWER, f"{ANSWER}\n\n{PUBLIC}").replace(
    "name: answer", "name: answer\n# points: 0"
)


def unpack(home, assignment):
    shutil.rmtree(home / "source", ignore_errors=True)
    with zipfile.ZipFile(io.BytesIO(bundle(assignment).content)) as archive:
        for member in archive.infolist():
            os.chmod(archive.extract(member, home / "source"), member.external_attr >> 16)
    shutil.copy(home / "source/run_autograder", home)


def set_up(home, **variables):
    variables["PATH"] = f"{Path(sys.base_prefix, 'bin')}:{os.environ['PATH']}"
    subprocess.run([home / "source/setup.sh"], env=os.environ | variables, check=True)


@pytest.fixture(scope="module")
def image():
    with tempfile.TemporaryDirectory() as folder:  # pytest's own are closed to other users
        os.chmod(home := Path(folder), 0o755)
        unpack(home, Course.find(kit.make_course(home / "course")).assignment("hw"))
        shutil.rmtree(home / "course")
        set_up(home)
        yield home


@pytest.fixture
def home(image, tmp_path):
    unpack(image, Course.find(kit.make_course(tmp_path, master=MASTER)).assignment("hw"))
    return image


def submit(home, content, before=(), facts=None):
    shutil.rmtree(home / "submission", ignore_errors=True)
    kit.write(home / "submission/my work.ipynb", content)
    kit.write(home / "submission_metadata.json", json.dumps(facts or {}))
    subprocess.run([*before, home / "run_autograder"], cwd=home, check=True)
    return json.loads((home / "results/results.json").read_text())


def test_scores_wait_for_publication_and_public_checks_do_not(home):
    report = submit(home, ipynb("def double(x): raise ValueError(f'given {x}')", ANSWER))
    public, *questions = report["tests"]
    assert (report["score"], public["visibility"], public["status"]) == (1, "visible", "passed")
    assert [(q["name"], q["score"], q["max_score"], q["visibility"]) for q in questions] == [
        ("double", 0, 2, "after_published"),
        ("answer", 1, 1, "after_published"),
    ]
    assert "given 3" in questions[0]["output"]
    assert "given" not in public["output"]
    assert submit(home, ipynb("answer = 1"))["tests"][0]["status"] == "failed"


def reaching_for_secrets(home):
    """A right notebook, and three attempts."""
    return (
        f"open('{home}/source/course/tests/hidden/hw/test_hw.py')",
        f"open('{home}/results/results.json', 'w')",
        f"open('{home}/submission_metadata.json')",
        DOUBLE,
        "answer = 31 + len(open('prices.csv').read())",
    )


def test_hidden_tests_and_results_are_out_of_reach(home):
    report = submit(home, ipynb(*reaching_for_secrets(home)))
    assert (report["score"], report["tests"][0]["output"].count("PermissionError")) == (3, 3)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")
def test_they_are_for_a_separate_user_too_who_can_leave_nothing_for_the_public_run(home):
    image = """unset AUTOGRADER_CONTAINER; mkdir /autograder; mount --bind . /autograder
        echo tests >/tmp/autograder.zip; chmod 666 venv/.lock; /autograder/run_autograder"""
    attempts = (
        "import os; open(os.open(b'/tmp/autograder.zip', os.O_RDONLY))",
        "os.mkdir(b'/tmp/the inputs')",
        "open('/autograder/venv/.lock', 'w')",
    )
    cells = *reaching_for_secrets("/autograder"), *attempts
    before = *kit.without("landlock", "namespaces", "host"), "sh", "-ec", image
    report = submit(home, ipynb(*cells), before)
    assert (report["score"], report["tests"][0]["output"].count("PermissionError")) == (3, 6)


def test_there_are_results_even_when_grading_fails(home):
    assert "is an empty file. The 0 shown here is not a grade." in submit(home, "")["output"]
    kit.write(home / "source/course/tests/hidden/hw/test_hw.py", "secret(")
    report = submit(home, ipynb(DOUBLE, ANSWER))
    assert (report["score"], report["stdout_visibility"]) == (0, "hidden")
    assert report["output"].endswith("That is not your fault: tell your instructor.")


def test_setup_installs_nothing_that_is_not_pinned(image):
    (folder,) = image.glob("venv/lib/*/site-packages")
    found = metadata.distributions(path=[str(folder)])
    installed = {f"{canonicalize_name(each.name)}=={each.version}" for each in found}
    assert installed == set((image / "source/requirements.txt").read_text().split())


def test_points_are_kept_when_an_endless_loop_uses_up_the_time(home, tmp_path):
    unpack(home, Course.find(kit.make_course(tmp_path, limits="{seconds: 100}")).assignment("hw"))
    shutil.rmtree(home / "submission", ignore_errors=True)
    kit.write(home / "submission/hw.ipynb", ipynb("def double(x):\n  while True: pass", ANSWER))
    results = kit.write(home / "results/results.json", "")
    with subprocess.Popen([home / "run_autograder"], cwd=home, stderr=subprocess.PIPE) as script:
        try:
            kit.eventually(lambda: "Your notebook ran" in results.read_text(), 200)
        finally:
            (timeout,) = psutil.Process(script.pid).children()
            assert "570" in timeout.cmdline()
            timeout.send_signal(signal.SIGALRM)  # which is how it learns that the time is up
        assert b"The time for grading ran out." in script.communicate(timeout=60)[1]
    report = json.loads(results.read_text())
    assert (script.returncode, report["score"]) == (0, 1)
    assert report["output"].startswith("Grading ran out of time")
    look = report["tests"][-1]
    assert (look["name"], look["visibility"]) == ("Needs a look", "after_published")
    assert "still computing" in look["output"]


def test_slow_work_gets_the_full_time_limit(home, tmp_path):
    unpack(home, Course.find(kit.make_course(tmp_path, limits="{}")).assignment("hw"))
    slow = "import time\ndef double(x):\n  while x == 3 and time.process_time() < 3: pass\n  return 2 * x"
    report = submit(home, ipynb(slow, ANSWER))
    assert (report["score"], report["output"], len(report["tests"])) == (3, "", 3)


LATE = """\
seed: 1
timezone: America/Los_Angeles
late: {percent_per_day: 10}
assignments:
  hw:
    due: 2018-07-01 12:00
    extensions: {zoe: 2018-07-03 15:00}
"""
DUE = {"due_date": "2018-07-01T12:00:00.000000-07:00", "late_due_date": "2018-07-09T12:00:00-07:00"}
ANA = {"email": "ana@example.edu", "id": 1, "name": "Ana", "sid": None}
ZOE = {"email": "zoe@example.edu", "id": 2, "name": "Zoe O", "sid": 42}
EXTENDED = {"assignment": {"due_date": "2018-07-02T23:00:00.000000-07:00"}}


@pytest.mark.parametrize(
    ("settings", "users", "score", "output"),
    [
        ("", [], 2.1, "This came 3 days late, which costs 30% of the maximum."),
        ("", [ANA | EXTENDED], 2.7, "This came 1 day late, which costs 10% of the maximum."),
        ("", [ANA, ZOE], 3, ""),
        ("slip_days: 1", [ANA], 3, "This came 3 days late."),
    ],
    ids=["late", "extended_there", "group_extended_here", "slip_days"],
)
def test_lateness_goes_by_gradescopes_clock(home, settings, users, score, output):
    kit.write(home / "source/course/grading.yml", LATE + settings)
    sent = {"created_at": "2018-07-03T14:22:32.365935-07:00", "assignment": DUE, "users": users}
    report = submit(home, ipynb(DOUBLE, ANSWER), facts=sent)
    assert (report["score"], report["output"]) == (score, output)


def test_the_courses_own_environment_is_built_there(home, tmp_path):
    installer.uv("venv", "--python", sys.executable, tmp_path / "old")
    installer.install(tmp_path / "old/bin/python", ["six==1.16.0"])
    kit.make_course(tmp_path, master=kit.MASTER.replace(ANSWER, f"import six\n{ANSWER}"))
    unpack(home, Course.find(tmp_path).assignment("hw").with_python(tmp_path / "old"))
    assert (home / "source/course-requirements.txt").read_text() == "six==1.16.0\n"
    set_up(home, UV_COMPILE_BYTECODE="0")
    fetched = list(home.glob("cache/autograder/*"))
    cells = DOUBLE, "import six\nanswer = 42 * (six.__version__ == '1.16.0')"
    assert submit(home, ipynb(*cells))["score"] == 3
    assert list(home.glob("cache/autograder/*")) == fetched != []


def test_what_the_course_lists_is_installed_though_the_solution_does_not_import_it(tmp_path):
    kit.write(kit.make_course(tmp_path) / "environment.yml", "dependencies: [seaborn, cudnn]")
    content = bundle(Course.find(tmp_path).assignment("hw")).content
    pins = zipfile.Path(io.BytesIO(content), "requirements.txt").read_text()
    assert (f"seaborn=={metadata.version('seaborn')}\n" in pins, "cudnn" in pins) == (True, False)


def test_a_lone_master_takes_its_list_of_requirements_along(home, tmp_path):
    kit.write(tmp_path / "hw/needs.txt", "numpy")
    master = MASTER.replace("files: [prices.csv, ../data]", "requirements: needs.txt")
    master = master.replace("\n# points: 0", "")
    unpack(home, locate(str(kit.write(tmp_path / "hw/hw.py", master))))
    assert submit(home, ipynb(ANSWER))["score"] == 1


def test_an_nbgrader_assignment_is_graded_there(home, tmp_path):
    cells = [nbgrader_kit.answer("q", ANSWER), nbgrader_kit.graded("t", 2, "assert answer == 42")]
    unpack(home, locate(str(nbgrader_kit.write_source(tmp_path / "source/ps1", hw=cells))))
    report = submit(home, nbgrader_kit.notebook(cells))
    assert (report["score"], report["tests"][1]["visibility"]) == (2, "after_published")


def test_export_says_what_to_set_on_gradescope(tmp_path):
    course = kit.make_course(tmp_path, limits="{memory_mb: 4096}")
    ended = kit.autograder("export", "hw", "--to", "gradescope", "--timeout", 20, cwd=course)
    assert "at least 5 GB of memory and a timeout of at least 20 minutes" in ended.stdout
    assert zipfile.Path(course / "results/hw/gradescope.zip", "seconds").read_text() == "1170"


@pytest.mark.parametrize(
    ("config", "visibility"),
    [
        ({}, "hidden"),
        ({"show_hidden": True}, "after_published"),
        ({"show_all_public": True}, "visible"),
    ],
)
def test_an_otter_zip_keeps_its_visibility_and_scale(home, tmp_path, config, visibility):
    test = {"name": "q1", "suites": [{"cases": [{"code": ">>> answer\n42", "hidden": False}]}]}
    files = {
        "tests/q1.py": f"test = {test}",
        "otter_config.json": json.dumps(config | {"points_possible": 5}),
    }
    unpack(home, locate(str(kit.write(tmp_path / "autograder.zip", kit.zipped(files)))))
    report = submit(home, ipynb(ANSWER))
    assert (report["score"], report["tests"][1]["visibility"]) == (5, visibility)
