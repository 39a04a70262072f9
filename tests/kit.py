"""What the framework's tests share: a small course, and ways to write and grade notebooks."""

import contextlib
import csv
import json
import os
import sqlite3
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import psutil

from autograder.course.assignment import Course
from autograder.files import zipped as zipped
from autograder.grading.local import Job, LocalBackend
from autograder.notebook import parse
from autograder.submissions.selection import Submission

SEED = 918273645546372819
DOUBLE = "def double(x):\n    return 2 * x"
ANSWER = "answer = 42"
FULL = {"double": 2, "answer": 1}
MASTER = f"""\
# %% [raw]
# # ASSIGNMENT CONFIG
# files: [prices.csv, ../data]

# %% [raw]
# # BEGIN QUESTION
# name: double

# %% [raw]
# # BEGIN SOLUTION

# %%
def double(x):
    return x + x  # SOLUTION
    "the reference's secret"

# %% [raw]
# # END SOLUTION

# %% [raw]
# # END QUESTION

# %% [raw]
# # BEGIN QUESTION
# name: answer

# %%
{ANSWER}

# %% [raw]
# # END QUESTION
"""
TESTS = '''
@pytest.mark.question("double", show="all")
def test_small(student, reference):
    """Doubles 3."""
    secret_of_the_test = 3
    assert_close(student.double(secret_of_the_test), reference.double(secret_of_the_test))

@pytest.mark.question("double")
def test_large(student, reference, rng):
    """Doubles a large number."""
    x = int(rng.integers(1000, 10**9))
    assert student.double(x) == reference.double(x)

@pytest.mark.question("answer", show="all")
def test_answer(student):
    """Knows the answer."""
    assert_close(student.answer, 42)
'''
SECONDS = int(os.environ.get("TEST_SECONDS", 1))  # more on a slow kernel: see sandbox/on_kernel.sh
LIMITS = f"{{seconds: {SECONDS}, memory_mb: 256, disk_mb: 20}}"


def without(*lacks):
    """Put before a command, to run it as if the kernel lacked these: see sandbox/restricted.py."""
    return [sys.executable, str(Path(__file__).parent / "sandbox/restricted.py"), ",".join(lacks)]


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def make_course(root, tests=TESTS, master=MASTER, limits=LIMITS):
    write(root / "grading.yml", f"seed: {SEED}\nlimits: {limits}\nassignments:\n  hw:\n")
    write(root / "reference/hw/hw.py", master)
    write(root / "reference/hw/prices.csv", "price\n40\n2\n")
    write(root / "reference/data/Shared.csv", "price\n41\n1\n")
    imports = "import pytest\nfrom autograder import assert_close, record\n"
    write(root / "tests/hidden/hw/test_hw.py", imports + textwrap.dedent(tests))
    return root


def question(name, solution, prompt="Do it."):
    """One question of a master in the percent format."""
    return (
        f"# %% [raw]\n# # BEGIN QUESTION\n# name: {name}\n\n# %% [markdown]\n# {prompt}\n\n"
        f"# %% [raw]\n# # BEGIN SOLUTION\n\n# %%\n{solution}\n\n"
        "# %% [raw]\n# # END SOLUTION\n\n# %% [raw]\n# # END QUESTION\n\n"
    )


def ipynb(*cells, **metadata):
    """A cell is its code, or a dict of fields."""
    fields = [{"source": textwrap.dedent(c)} if isinstance(c, str) else c for c in cells]
    blank = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    document = {"cells": [blank | cell for cell in fields], "metadata": metadata}
    return json.dumps(document | {"nbformat": 4, "nbformat_minor": 4}).encode()


def grader(root, name="hw"):
    return grader_of(Course.find(root).assignment(name))


@contextlib.contextmanager
def grader_of(assignment):
    """A function from cells to their result, with a real judge and sandbox behind it."""
    with contextlib.closing(LocalBackend(Job(assignment))) as judges:
        judges.scheme()
        yield lambda *cells, files=None, **metadata: judges.grade(
            Submission(parse("hw.ipynb", ipynb(*cells, **metadata)), files or {})
        )


def scores(result):
    assert result.score() is not None, result.reason
    return {v.test.question: result.score(v.test.question) for v in result.verdicts}


def failures(result):
    return [verdict.failure for verdict in result.verdicts if verdict.failure]


def messages(result):
    return [problem.message for problem in result.problems]


def start(*arguments, cwd, **options):
    command = [sys.executable, "-m", "autograder", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, cwd=cwd, **pipes, **options)


def autograder(*arguments, cwd, **options):
    with start(*arguments, cwd=cwd, **options) as process:
        try:
            out, err = process.communicate(timeout=300)
        finally:
            process.kill()
    return subprocess.CompletedProcess(arguments, process.returncode, out, err)


def grades(folder):
    with (folder / "grades.csv").open(encoding="utf-8") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def stored(course):
    with contextlib.closing(sqlite3.connect(course / "gradebook.sqlite")) as db:
        with contextlib.suppress(sqlite3.OperationalError):  # it has no tables yet
            return db.execute("SELECT count(*) FROM results").fetchone()[0]
        return 0


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def processes_in(folder):
    """Live processes whose working directory is at or below `folder`."""
    found = psutil.process_iter(["cwd"])
    return [p for p in found if f"{p.info['cwd']}{os.sep}".startswith(f"{folder}{os.sep}")]
