import subprocess
import sys
import sysconfig

import pytest

import kit
from autograder.course.assignment import BUNDLED, Course
from kit import ANSWER, DOUBLE, autograder, grades, ipynb

RIGHT = "def least_squares_params(x, y):\n    return __import__('numpy').polyfit(x, y, 1)[::-1]"


@pytest.mark.parametrize("option", ["--help", "--version"])
def test_help_and_version_import_nothing_heavy(option):
    command = [sys.executable, "-X", "importtime", "-m", "autograder", option]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert "autograder" in done.stdout
    assert imported.isdisjoint({"numpy", "pandas", "pytest", "otter", "pydantic", "IPython"})


def test_demo(tmp_path):
    done = autograder("demo", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    full = {"least_squares": "31", "model_evaluation": "28", "feature_selection": "39"}
    for name in Course.find(BUNDLED).names:
        rows = grades(tmp_path / "results/demo" / name)
        totals = [rows[student]["total"] for student in ("messy_crash", "blank", "broken_file")]
        assert totals == [full[name], "0", ""]


def test_init_draws_a_seed_and_overwrites_nothing(tmp_path):
    assert [autograder("init", name, cwd=tmp_path).returncode for name in "aba"] == [0, 0, 1]
    seeds = {Course.find(root).settings.seed for root in (tmp_path / "a", tmp_path / "b", BUNDLED)}
    assert len(seeds) == 3


def test_installed_from_a_wheel_it_grades_and_hides_its_solutions(tmp_path):
    site = tmp_path / "site-packages"
    install = "install", "-q", "--no-deps", "--no-build-isolation", "--target", site, BUNDLED
    subprocess.run([sys.executable, "-m", "pip", *install], check=True, capture_output=True)
    solution = site / "autograder/bundled/reference/least_squares/least_squares.py"
    assert solution.is_file()
    kit.write(tmp_path / "class/honest.ipynb", ipynb(RIGHT))
    thief = f"exec(open('{solution}').read())  # least_squares_params"
    kit.write(tmp_path / "class/thief.py", thief)
    options = {"env": {"PYTHONPATH": str(site), "PATH": sysconfig.get_path("scripts")}}
    autograder("init", "c", cwd=tmp_path, **options)
    done = autograder("grade", "least_squares", "../class", cwd=tmp_path / "c", **options)
    assert done.returncode == 0, done.stderr
    rows = grades(tmp_path / "c/results/least_squares")
    assert (rows["honest"]["total"], rows["thief"]["total"]) == ("10", "0")
    assert (
        "PermissionError" in (tmp_path / "c/results/least_squares/feedback/thief.html").read_text()
    )


def test_the_summary_says_who_needs_a_look(tmp_path):
    kit.make_course(tmp_path)
    kit.write(tmp_path / "class/a.ipynb", ipynb("import nope", DOUBLE, ANSWER))
    kit.write(tmp_path / "class/b.ipynb", ipynb("sum(range(10**11))", DOUBLE))
    kit.write(tmp_path / "class/c.ipynb", "")
    done = autograder("grade", "hw", "class", "--out", "o", "--time-limit", "0.5", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.splitlines() == [
        "hw: 2 of 3 scored, median 2.5 of 3.",
        "Needs a look:",
        "  c (empty): c.ipynb is an empty file.",
        "  b (review): Cell 1: This line was still computing after 0.5 seconds.",
        "1 of the notebooks imported `nope`, which is not installed.",
        "Wrote grades.csv, report.html and feedback/ in o",
    ]


def test_where_nothing_confines_grade_refuses_unless_told(tmp_path):
    kit.write(kit.make_course(tmp_path) / "a.ipynb", ipynb(DOUBLE, ANSWER))
    command = [
        *kit.without("seccomp"),
        sys.executable,
        "-m",
        "autograder",
        "grade",
        "hw",
        "a.ipynb",
    ]
    refused = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert refused.returncode == 1
    assert "This machine cannot confine students' code.\n  Not by Landlock: " in refused.stderr
    assert not (tmp_path / "results/hw/grades.csv").exists()
    subprocess.run([*command, "--no-sandbox"], cwd=tmp_path, capture_output=True, check=True)
    assert grades(tmp_path / "results/hw")["a"]["total"] == "3"


def test_jsonschemas_slow_checker_of_iris_is_not_imported(tmp_path, monkeypatch):
    kit.write(tmp_path / "libraries/rfc3987_syntax.py", "raise SystemExit('imported')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "libraries"))
    case = {"name": "q", "suites": [{"cases": [{"code": ">>> x\n3"}]}]}
    course = kit.make_course(tmp_path / "course")
    kit.write(course / "hw.zip", kit.zipped({"tests/q.py": f"test = {case}"}))
    kit.write(course / "ana.ipynb", kit.ipynb("x = 3"))
    for command in ["release", "hw"], ["grade", "hw.zip", "ana.ipynb"]:
        done = kit.autograder(*command, cwd=course)
        assert done.returncode == 0, done.stderr
