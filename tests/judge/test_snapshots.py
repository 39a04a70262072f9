"""Tests that only look at plain data need no fork, and cannot tell that they got none."""

from dataclasses import replace

import pytest

import kit
from autograder.course.locate import locate
from autograder.results import Status
from kit import messages, scores

START = """
    import os, warnings, numpy as np, pandas as pd
    forks = []
    os.register_at_fork(after_in_parent=lambda: forks.append(1))"""
COUNT = "raise ValueError(len(forks))"
MASTER = "# %%\ndata, spare, short = [1, 2], 7, True\ndef double(x): return 2 * x"
TESTS = """
import numpy as np

@pytest.mark.question("data")
def test_data(student):
    assert np.ravel(student.data).tolist() == [1, 2]

@pytest.mark.question("branch")
def test_branch(student):
    assert student.short or getattr(student, "spare", 7) == 7

@pytest.mark.question("double")
def test_double(student):
    assert student.double(2) == 4
"""
REST = "short = True\ndef double(x): return 2 * x"


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    with kit.grader(kit.make_course(tmp_path_factory.mktemp("course"), TESTS, MASTER)) as grade:
        yield grade


@pytest.mark.parametrize(
    ("answer", "change", "forks"),
    [
        ("data = [1, 2]", "data.append(3)", 0),
        ("data = ([1], [2])", "data[0][0] = 3", 0),
        ("whole = np.arange(9)\ndata = whole[1:3]", "whole[:] = 0", 0),
        ("data = pd.DataFrame({'a': [1, 2]}, index=['x', 'y'])", "data.loc['x', 'a'] = 0", 0),
        ("data = pd.Series([1, 2], dtype=object)", "data[0] = 0", 0),
        ("data = pd.Series([1, 2], name=len)", "data[0] = 0", 1),
        ("data = type('Mine', (list,), {})([1, 2])", "data.clear()", 1),
        ("data = pd.Series([1, 2])\ndata.attrs['big'] = np.ones(10**6)", "del data", 1),
        ("data = pd.Series([1, 2], name='x' * 10**7)", "del data", 1),
        ("data = pd.Series([1, 2], ['x' * 10**7, 'y'])", "del data", 1),
    ],
)
def test_data_is_seen_as_it_stood(grade, answer, change, forks):
    result = grade(START, answer, "grader.check('data')", change, REST, COUNT)
    assert (result.score(), messages(result)) == (3, [f"ValueError: {forks}"])


def test_labels_that_share_an_array_are_seen_as_they_stood(grade):
    answer = "labels = np.array([777])\ndata = pd.Series([5], pd.Index(labels, copy=False))"
    result = grade(START, answer, "grader.check('data')", "labels += 1")
    assert "777" in kit.failures(result)[0].got


def test_a_list_in_a_table_is_seen_as_it_stood(grade):
    result = grade(START, "data = pd.Series([[5]])", "grader.check('data')", "data[0][0] = 6")
    assert "[5]" in kit.failures(result)[0].got


@pytest.mark.parametrize(("then", "later", "score"), [(7, 8, 1), (8, 7, 0)])
def test_a_name_that_the_solution_was_not_asked_for(grade, then, later, score):
    result = grade(f"short, spare = False, {then}", "grader.check('branch')", f"spare = {later}")
    assert scores(result)["branch"] == score


def test_a_function_keeps_its_notebook_after_data_has_been_read(grade):
    result = grade("data, short, two = [1, 2], True, 2\ndef double(x): return two * x")
    assert result.score() == 3


def test_a_tests_own_memory_limit_is_met_at_its_question(tmp_path):
    tests = TESTS.replace('"data"', '"data", memory_mb=64')
    with kit.grader(kit.make_course(tmp_path, tests, MASTER)) as grade:
        result = grade(START, "data = [1, 2]", "grader.check('data')", REST, COUNT)
    assert (result.score(), messages(result)) == (3, ["ValueError: 1"])


DOCTESTS = {
    "a_slow": ">>> sum(range(n)) == 3\nTrue",
    "a_spoils": ">>> thirds[0] = 9",
    "b_shown": ">>> thirds\narray([0.33])",
    "c_table": ">>> table\n     a\n0  0.3",
    "d_warns": ">>> print(np.log(zero))\n-inf",
    "e_drawn": ">>> np.random.randint(top) == 684\nTrue",
    "f_summed": ">>> sum(grid) == 4\nTrue",
}
FUNCTIONS = {
    "g_looks": "def test(np, top): assert np.isclose(top, 1000)",
    "h_helped": "def test(top): assert mean(top) == 684",
    "i_roams": "def test(env): assert env.get('top') == 1000",
}
HEAD = """
import numpy
from otter.test_files import test_case
OK_FORMAT = False
def mean(top): return numpy.random.randint(top)
"""
ANSWERS = """
    from numpy import sum
    np.random.seed(0), np.set_printoptions(precision=2), pd.set_option('display.precision', 1)
    thirds, table, grid = np.ones(1) / 3, pd.DataFrame({'a': [1 / 3]}), np.ones((2, 2))
    zero, top = 0.0, 1000"""
LATER = """
    np.random.seed(1), np.set_printoptions(precision=5), pd.set_option('display.precision', 4)
    warnings.simplefilter('error'), np.seterr(all='raise')
    n = top = 0"""
QUESTIONS = [*DOCTESTS, *FUNCTIONS]
CHECKS = "\n".join(f"grader.check('{name}')" for name in QUESTIONS)


@pytest.fixture(scope="module")
def grade_zip(tmp_path_factory):
    files = {
        f"tests/{name}.py": f"test = { {'name': name, 'suites': [{'cases': [{'code': code}]}]} }"
        for name, code in DOCTESTS.items()
    }
    for name, code in FUNCTIONS.items():
        files[f"tests/{name}.py"] = f"{HEAD}name = '{name}'\n@test_case()\n{code}"
    path = kit.write(tmp_path_factory.mktemp("zip") / "autograder.zip", kit.zipped(files))
    assignment = locate(str(path))
    limits = assignment.limits.model_copy(update={"seconds": 1})
    with kit.grader_of(replace(assignment, limits=limits)) as grade:
        yield grade


def test_otter_cases_meet_the_settings_and_generators_of_their_place(grade_zip):
    result = grade_zip(START, "n = 3", ANSWERS, CHECKS, LATER, COUNT)
    assert scores(result) == dict.fromkeys(QUESTIONS, 1)
    assert messages(result) == [
        "ValueError: 5"
    ]  # two use NumPy's `sum`, and three do more than look


def test_a_case_that_hangs_on_data_costs_its_question_alone(grade_zip):
    start = ANSWERS.replace("from numpy import sum", "").replace("(2, 2)", "4")
    result = grade_zip(START, "n = 10**11", start, CHECKS, LATER)
    assert scores(result) == dict.fromkeys(QUESTIONS, 1) | {"a_slow": 0}
    assert result.status is Status.REVIEW
