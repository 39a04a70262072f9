"""Grading in a real environment with pandas 1.5.3, which is built once from the package index."""

import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import autograder
import kit
from autograder.course.assignment import BUNDLED, Course
from autograder.course.environment import environment_spec
from autograder.course.locate import locate
from autograder.environment.build import build
from autograder.environment.imports import failed_imports
from autograder.environment.interpreter import interpreter

pytestmark = pytest.mark.xdist_group("old libraries")

# NumPy 1.21 has no wheel for Python 3.11, and pytest 7 cannot run the judge.
PINS = (
    "pandas==1.5.3\nnumpy==1.21.2\nmatplotlib==3.6.3\nscikit-learn==1.2.2\n"
    "pytest==7.4.4\notter-grader==4.4.1\n--pre\n"
)
CASES = [
    ">>> len(table)\n3",
    ">>> table.x.value_counts()\n1    2\n2    1\nName: x, dtype: int64",
    ">>> hours.freqstr, hours.dtype == 'datetime64[ns, Europe/Paris]'\n('H', True)",
]
TEST = {"name": "q1", "suites": [{"cases": [{"code": code, "points": 1} for code in CASES]}]}
RIGHT = """
import pandas as pd
table = pd.DataFrame({"x": [1, 1]}).append({"x": 2}, ignore_index=True)
hours = pd.date_range("2020", periods=1, freq="H", tz="Europe/Paris")
"""


def write_zip(folder, pins):
    files = {"tests/q1.py": f"OK_FORMAT = True\ntest = {TEST}", "requirements.txt": pins}
    return kit.write(folder / "hw.zip", kit.zipped(files))


def row(folder, student, assignment="hw"):
    found = kit.grades(folder / "results" / assignment)[student]
    return found["status"], found["total"]


@pytest.fixture(scope="module", autouse=True)
def _private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("UV_CACHE_DIR", os.environ.get("UV_CACHE_DIR", str(Path.home() / ".cache/uv")))
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("UV_COMPILE_BYTECODE", "0")  # which would take longer than these tests
        yield


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    """A zip is graded under our own libraries, and then its environment is built, twice at once."""
    folder = tmp_path_factory.mktemp("story")
    write_zip(folder, PINS)
    kit.write(folder / "class/ana.ipynb", kit.ipynb(RIGHT))
    before = kit.autograder("grade", "hw.zip", "class", cwd=folder).stdout, row(folder, "ana")
    with ThreadPoolExecutor() as pool:
        builds = list(pool.map(lambda _: kit.autograder("env", "hw.zip", cwd=folder), range(2)))
    return folder, before, builds


@pytest.fixture(scope="module")
def old(story):
    return (story[0] / ".environments/hw").resolve()


@pytest.fixture(scope="module")
def grade_in_old(old, course):
    with kit.grader_of(Course.find(course).assignment("hw").with_python(old)) as grade:
        yield grade


def test_points_lost_under_other_libraries_than_those_pinned_need_a_look(story):
    _, (said, graded), _ = story
    assert graded == ("review", "0")
    assert "ana (review): Lost points, and the assignment asks for pandas==1.5.3 (here " in said


def test_env_names_what_it_could_not_satisfy_and_two_at_once_make_one(story, old):
    folder, _, builds = story
    for done in builds:
        assert done.returncode == 0, done.stderr
        assert "numpy 1.24.0, pandas 1.5.3)." in done.stdout
        assert (
            "Not as the assignment asks:\n  numpy==1.21.2 (here 1.24.0)\n"
            "  Left out, as not requirements: --pre\nGrades"
        ) in done.stdout
    assert sorted(os.listdir(folder / ".environments")) == sorted([".gitignore", "hw", old.name])


def test_later_commands_use_it_until_the_requirements_change(story):
    folder = story[0]
    done = kit.autograder("grade", "hw.zip", "class", cwd=folder)
    assert (done.stderr, row(folder, "ana")) == ("", ("graded", "3"))
    assert "unchanged" not in done.stdout

    write_zip(folder, PINS + "seaborn")
    done = kit.autograder("regrade", "hw.zip", cwd=folder)
    assert "its requirements have changed since it was built. Run `autograder env`" in done.stderr
    assert row(folder, "ana") == ("graded", "3")


def test_a_late_submission_gets_the_python_that_the_class_got(old, tmp_path):
    write_zip(tmp_path, "")
    for name, options in ("ana", ["--python", old]), ("ben", []):
        kit.write(tmp_path / f"{name}.ipynb", kit.ipynb(RIGHT, f"# {name}"))
        done = kit.autograder("grade", "hw.zip", f"{name}.ipynb", *options, cwd=tmp_path)
        assert f"Grading with {old}/bin/python (Python 3.11" in done.stdout
        assert row(tmp_path, name) == ("graded", "3")
    kit.autograder("regrade", "hw.zip", "--python", sys.executable, cwd=tmp_path)
    assert row(tmp_path, "ana") == ("graded", "0")


def test_a_notebook_gets_the_courses_version_of_what_the_judge_needs_too(grade_in_old, old):
    check = f"assert (pytest.__version__, sys.prefix) == ('7.4.4', {str(old)!r})"
    result = grade_in_old("import pytest, sys", check, kit.DOUBLE, kit.ANSWER)
    assert (kit.messages(result), kit.scores(result)) == ([], kit.FULL)


def test_a_test_can_cross_validate_a_notebooks_estimator(old, tmp_path):
    model = "from sklearn.linear_model import Ridge\nanswer = Ridge(alpha=0.5)"
    tests = """
        from sklearn.model_selection import cross_val_score
        @pytest.mark.question("answer")
        def test_fit(student):
            x = [[n] for n in range(20)]
            assert cross_val_score(student.answer, x, range(20), error_score="raise").min() > 0.9
        @pytest.mark.question("double")
        def test_double(student):
            assert student.double(2) == 4"""
    kit.make_course(tmp_path, tests, kit.MASTER.replace(kit.ANSWER, model), limits="{}")
    with kit.grader_of(Course.find(tmp_path).assignment("hw").with_python(old)) as grade:
        assert kit.scores(grade(model))["answer"] == 1
        assert kit.scores(grade(model.replace("0.5", "1e6")))["answer"] == 0


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")
def test_in_the_container_a_notebook_that_is_another_user_gets_it_too():
    script = f"""export AUTOGRADER_ENVIRONMENTS=/cache XDG_CACHE_HOME=/cache
        {sys.executable} -m autograder env hw.zip
        umask 077  # as on Gradescope
        {sys.executable} -m autograder grade hw.zip ana.ipynb"""
    with tempfile.TemporaryDirectory() as name:  # closed to other users, as /root is
        write_zip(folder := Path(name), PINS)
        kit.write(folder / "ana.ipynb", kit.ipynb(RIGHT))
        before = kit.without("landlock", "namespaces", "host")
        subprocess.run([*before, "sh", "-ec", script], cwd=folder, check=True)
        assert row(folder, "ana") == ("graded", "3")


def test_the_environment_is_left_as_it_was(grade_in_old, old):
    absent = "import importlib.util as u; print({u.find_spec(n) for n in ('autograder', 'wrapt')})"
    assert subprocess.check_output([old / "bin/python", "-I", "-c", absent]) == b"{None}\n"


def test_a_notebook_is_confined_there_too(grade_in_old, course, old):
    secrets = [course / "grading.yml", BUNDLED / "grading.yml", Path(autograder.__file__)]
    attempts = [
        *(f"open({str(path)!r})" for path in secrets),
        "open(sys.modules['autograder'].__file__)",  # through the link in the support folder
        "open(sys.modules['wrapt'].__path__[0] + '/planted.py', 'w')",
        f"open({str(old / 'planted')!r}, 'w')",
    ]
    result = grade_in_old("import sys", *attempts)
    assert [each.partition(":")[0] for each in kit.messages(result)] == ["PermissionError"] * 6


def test_new_release_and_verify_run_in_the_python_that_grading_yml_names(old, tmp_path):
    kit.write(tmp_path / "grading.yml", f"seed: 1\npython: {old}\nassignments:\n")
    answer = "rows = len(pd.DataFrame({'x': [1]}).append({'x': 2}, ignore_index=True))  # SOLUTION"
    kit.write(tmp_path / "solved.ipynb", kit.ipynb("import pandas as pd", answer))
    for command in ["new", "hw", "--from", "solved.ipynb"], ["release"], ["verify"]:
        done = kit.autograder(*command, cwd=tmp_path)
        assert done.returncode == 0, done.stdout + done.stderr
    assert "Proved under 3 seeds" in done.stdout


def test_an_old_pandas_gets_a_numpy_that_it_can_import(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    spec = environment_spec(tmp_path, locate(str(write_zip(tmp_path, "pandas==1.5.3"))).master)
    python = interpreter(build(tmp_path, "hw", spec))
    assert failed_imports(python, spec) == []

    shutil.rmtree(next(Path(python.prefix).glob("lib/*/site-packages/pytz")))
    [failure] = failed_imports(python, spec)
    assert failure.startswith("`import pandas` fails: ImportError(")
