"""`doctor` says how this machine confines, and gives the advice that a refusal gives."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import kit
from autograder.sandbox.isolation.container import secret_parts
from autograder.sandbox.isolation.report import Gap

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")
KEPT = "Every promise of docs/sandbox.md is kept."


def run(lacks, *arguments, cwd):
    command = [*kit.without(*lacks), sys.executable, "-m", "autograder", *arguments]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=300)


def test_this_kernel_keeps_every_promise(confinement):
    assert confinement.missing == ()


def test_with_the_listener_taken_it_uses_namespaces_and_says_why(tmp_path):
    done = run(["listener"], "doctor", cwd=tmp_path)
    assert done.returncode == 0
    assert done.stdout.splitlines()[3:6] == [
        "A notebook ran, confined by namespaces.",
        "  Not by Landlock: Another program holds the one seccomp listener, as WSL2 does with mirrored "
        "networking. There, set `networkingMode=nat` in .wslconfig and run `wsl --shutdown`.",
        KEPT,
    ]
    assert "The default for --jobs is " in done.stdout


@needs_root
def test_in_a_container_with_the_listener_taken_every_promise_is_kept(tmp_path):
    done = run(["listener", "namespaces", "private_python"], "doctor", cwd=tmp_path)
    assert "A notebook ran, confined by Landlock and a separate user." in done.stdout
    assert KEPT in done.stdout


@needs_root
def test_a_separate_user_is_not_enough_outside_a_container(tmp_path):
    lacks, course = ("landlock", "namespaces", "private_python"), kit.make_course(tmp_path)
    kit.write(course / "a.ipynb", kit.ipynb(kit.DOUBLE, kit.ANSWER))
    doctor = run(lacks, "doctor", cwd=course)
    assert "Not by a separate user: Notebooks could read what every user can" in doctor.stdout
    for command in ["grade", "hw", "a.ipynb"], ["serve", "--port", "0"]:
        refused = run(lacks, *command, cwd=course)
        assert (refused.returncode, refused.stderr in doctor.stdout) == (1, True), refused.stderr


@needs_root
def test_a_separate_user_needs_a_closed_course_and_names_what_it_cannot_promise():
    lacks = "landlock", "namespaces", "host"
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        course = kit.make_course(Path(folder, "my course"))
        kit.write(course / "a.ipynb", kit.ipynb(kit.DOUBLE, kit.ANSWER))
        (course / "a.ipynb").chmod(0o666)
        course.chmod(0o711)  # it cannot be listed, but names can be guessed
        doctor = run(lacks, "doctor", cwd=course)
        refused = run(lacks, "grade", "hw", "a.ipynb", cwd=course)
        assert (doctor.returncode, refused.returncode) == (1, 1)
        assert f"or run: chmod o-rwx '{course}'\n" in refused.stderr
        assert refused.stderr in doctor.stdout
        assert (course / "a.ipynb").stat().st_mode & 0o777 == 0o666  # it may be the host's

        course.chmod(0o750)
        graded = run(lacks, "grade", "hw", "a.ipynb", cwd=course)
        assert graded.stderr == f"{Gap.PUBLIC_FILES} See `autograder doctor`.\n"
        assert kit.grades(course / "results/hw")["a"]["total"] == "3"


def test_a_course_that_holds_the_libraries_is_closed_around_them(tmp_path, monkeypatch):
    course = kit.make_course(tmp_path)
    (libraries := course / ".venv/site-packages").mkdir(parents=True)
    monkeypatch.syspath_prepend(libraries)
    parts = [course / name for name in ("grading.yml", "reference", "tests")]
    assert secret_parts([course, course / "tests/hidden"]) == parts


@needs_root
def test_libraries_that_notebooks_could_not_import_are_refused(tmp_path, monkeypatch):
    kit.write(tmp_path / "libraries/late.py", "")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "libraries"))  # closed to other users
    done = run(["landlock", "namespaces", "host"], "doctor", cwd=tmp_path)
    assert done.returncode == 1
    assert f"Not by a separate user: Notebooks could not use {tmp_path}/libraries." in done.stdout
