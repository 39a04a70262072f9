"""Writing a course needs nothing that is Linux's alone. See elsewhere/sitecustomize.py."""

import os
import shutil
from pathlib import Path

import pytest

import kit
from autograder.drafting.trials import run_body


def on(system, *arguments, cwd):
    path = os.pathsep.join([f"/{system}", str(Path(__file__).parent / "elsewhere")])
    return kit.autograder(*arguments, cwd=cwd, env=os.environ | {"PYTHONPATH": path})


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """A course that was written on Windows, which lacks all that macOS does."""
    folder = tmp_path_factory.mktemp("written")
    for command in ("init", ".", "--blank"), ("new", "hw"):
        done = on("win32", *command, cwd=folder)
        assert (done.returncode, done.stderr) == (0, "")
    return folder


def test_windows_can_release_a_handout_that_shows_no_points(written, tmp_path):
    master = shutil.copytree(written, tmp_path / "course") / "reference/hw/hw.py"
    master.write_text(master.read_text().replace("question_points: true", "question_points: false"))
    done = on("win32", "release", cwd=tmp_path / "course")
    assert (done.returncode, done.stderr) == (0, "")
    assert (tmp_path / "course/assignments/hw/hw.ipynb").exists()


def test_macos_can_release_and_verify_and_is_told_where_to_grade(written):
    assert on("darwin", "release", cwd=written).stdout == "Wrote assignments/hw\n"
    verified = on("darwin", "verify", cwd=written)
    assert (verified.returncode, verified.stderr) == (0, "")
    assert "Proved under 3 seeds" in verified.stdout
    refused = on("darwin", "grade", "hw", "assignments/hw/hw.ipynb", cwd=written)
    assert refused.returncode == 1
    assert refused.stderr.startswith("Only Linux can confine students' code. Run this in the")


@pytest.mark.parametrize("command", ["release", "verify", "doctor"])
def test_windows_is_told_what_to_run_instead(written, command):
    done = on("win32", command, cwd=written)
    assert done.returncode == 1
    assert "Windows cannot fork. Run this command in WSL2" in done.stdout + done.stderr
    assert "Traceback" not in done.stderr


def test_an_endless_draft_is_stopped_without_a_timer():
    with pytest.raises(TimeoutError):
        run_body(["for _ in range(10**9): pass"], 0, {}, {}, seconds=0.1)
