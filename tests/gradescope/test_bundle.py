"""Gradescope's folders, laid out here, and the zip's own scripts run in them."""

import io
import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest

import kit
from autograder.course.assignment import Course
from autograder.course.locate import locate
from autograder.gradescope.bundle import bundle
from kit import ANSWER, DOUBLE, ipynb

pytestmark = pytest.mark.xdist_group("gradescope")  # so that setup.sh is run once

PUBLIC = "# %% [raw]\n# # BEGIN TESTS\n\n# %%\nassert answer % 2 == 0\n\n# %% [raw]\n# # END TESTS"
MASTER = kit.MASTER.replace(ANSWER, f"{ANSWER}\n\n{PUBLIC}").replace(
    "name: answer", "name: answer\n# points: 0"
)


def unpack(home, assignment):
    shutil.rmtree(home / "source", ignore_errors=True)
    with zipfile.ZipFile(io.BytesIO(bundle(assignment))) as archive:
        for member in archive.infolist():
            os.chmod(archive.extract(member, home / "source"), member.external_attr >> 16)
    shutil.copy(home / "source/run_autograder", home)


@pytest.fixture(scope="module")
def image():
    with tempfile.TemporaryDirectory() as folder:  # pytest's own are closed to other users
        os.chmod(home := Path(folder), 0o755)
        unpack(home, Course.find(kit.make_course(home / "course")).assignment("hw"))
        shutil.rmtree(home / "course")
        path = f"{Path(sys.base_prefix, 'bin')}:{os.environ['PATH']}"
        subprocess.run([home / "source/setup.sh"], env=os.environ | {"PATH": path}, check=True)
        yield home


@pytest.fixture
def home(image, tmp_path):
    unpack(image, Course.find(kit.make_course(tmp_path, master=MASTER)).assignment("hw"))
    return image


def submit(home, content, before=()):
    shutil.rmtree(home / "submission", ignore_errors=True)
    kit.write(home / "submission/my work.ipynb", content)
    kit.write(home / "submission_metadata.json", "{}")
    subprocess.run([*before, home / "run_autograder"], cwd=home, check=False)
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


@pytest.mark.parametrize("landlock", [True, False], ids=["landlock", "other_user"])
def test_hidden_tests_and_results_are_out_of_reach(home, landlock):
    if not landlock and os.geteuid():
        pytest.skip("only root can become another user")
    attempts = [
        f"open('{home}/source/course/tests/hidden/hw/test_hw.py')",
        f"open('{home}/results/results.json', 'w')",
    ]
    cells = (
        *attempts,
        "raise ValueError(__import__('os').getuid())",
        DOUBLE,
        "answer = 31 + len(open('prices.csv').read())",
    )
    lacks = () if landlock else kit.without("landlock", "namespaces", "private_python")
    report = submit(home, ipynb(*cells), lacks)
    assert report["score"] == 3
    assert report["tests"][0]["output"].count("PermissionError") == 2
    assert report["tests"][0]["output"].endswith(f"ValueError: {os.getuid()}") is landlock


def test_there_are_results_even_when_grading_fails(home):
    assert "is an empty file. The 0 shown here is not a grade." in submit(home, "")["output"]
    kit.write(home / "source/course/tests/hidden/hw/test_hw.py", "secret(")
    report = submit(home, ipynb(DOUBLE, ANSWER))
    assert (report["score"], report["stdout_visibility"]) == (0, "hidden")
    assert report["output"].endswith("That is not your fault: tell your instructor.")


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
