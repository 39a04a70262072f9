"""A saved notebook that contradicts what happened here asks for a review, and earns nothing."""

import contextlib

import pytest

import kit
from autograder.course.locate import locate
from autograder.results import Status
from kit import ANSWER, DOUBLE, messages

NEEDS_FILE = "answer = int(open('on_my_laptop.txt').read())"
TEST = {"name": "q1", "suites": [{"cases": [{"code": ">>> x\n1", "hidden": False}]}]}


def ran(source, *outputs):
    return {"source": source, "execution_count": 1, "outputs": list(outputs)}


def check(text):
    return ran(
        "grader.check('q1')", {"output_type": "execute_result", "data": {"text/plain": [text]}}
    )


@pytest.mark.parametrize(
    ("cells", "points", "status"),
    [
        ([DOUBLE, ran(NEEDS_FILE)], 2, Status.REVIEW),
        ([DOUBLE, ran(NEEDS_FILE, {"output_type": "error"})], 2, Status.GRADED),
        ([DOUBLE, NEEDS_FILE], 2, Status.GRADED),
        ([DOUBLE, ran(NEEDS_FILE), ANSWER], 3, Status.GRADED),
        ([DOUBLE, "answer = 0", "grader.check('answer')", ran(NEEDS_FILE)], 2, Status.GRADED),
    ],
    ids=["ran", "failed there too", "never run", "no points lost", "after the loss"],
)
def test_a_cell_that_ran_for_its_author_and_costs_points_is_flagged(grade, cells, points, status):
    result = grade(*cells)
    assert (result.score(), result.status) == (points, status)


def test_a_check_that_passed_for_its_author_is_flagged_and_earns_nothing(tmp_path):
    path = kit.write(tmp_path / "hw.zip", kit.zipped({"tests/q1.py": f"test = {TEST}"}))
    with contextlib.chdir(tmp_path), kit.grader_of(locate(str(path))) as grade:
        result = grade("x = 2", check("q1 results: All test cases passed!"))
        assert (result.score(), result.status) == (0, Status.REVIEW)
        assert messages(result) == ["The check of `q1` fails: The output is not what was expected."]
        failed = check("q1 results:\n    q1 - 1 result:\n        ❌ Test case failed")
        assert grade(ran("import absent"), "x = 2", failed).status is Status.GRADED


def test_an_error_is_never_cut_before_its_cause(grade):
    long = "raise RuntimeError('In a worker:\\n' + 'a frame\\n' * 900 + 'KeyError: the cause')"
    chained = "try: {}['price']\nexcept KeyError as error: raise ValueError('no data') from error"
    first, second = messages(grade(long, chained))
    assert first.startswith("RuntimeError: In a worker:")
    assert first.endswith("KeyError: the cause")
    assert second == "ValueError: no data\nCaused by KeyError: 'price'"


def test_the_summary_names_what_the_class_has_in_common(tmp_path):
    files = {"tests/q1.py": f"test = {TEST}", "requirements.txt": "numpy==1.2.3\npandas>=1"}
    kit.write(tmp_path / "hw.zip", kit.zipped(files))
    for name in "abcde":
        kit.write(
            tmp_path / f"class/{name}.ipynb", kit.ipynb(ran(f"from absent import x # {name}"))
        )
    said = kit.autograder("grade", "hw.zip", "class", cwd=tmp_path).stdout
    assert (
        "5 notebooks (a, b, c and 2 more) lost points here on work that ran when it was saved. "
        "ModuleNotFoundError: No module named 'absent'"
    ) in said
    assert "a (review): Cell 1: It ran when the notebook was saved, but here: ModuleNot" in said
    assert "(0 of 5 pass)" in said
    assert "The assignment asks for numpy==1.2.3 (here 2." in said
    assert "pandas" not in said
