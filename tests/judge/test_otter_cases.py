"""Where otter marks right work down or wrong work up, we do not."""

import contextlib
import json

import pytest

import kit
from autograder.course.locate import locate
from autograder.errors import UserError
from autograder.results import Status
from kit import failures, scores

DOCTESTS = {
    "flag": ">>> flag\nTrue",
    "numpy_flag": ">>> flag\nnp.True_",
    "nested": ">>> pair\n{'a': (0.5, [np.int64(2), 'x)'])}",
    "call": ">>> twice(2)\n4",
    "greets": ">>> greet()\nhello",
    "sorts": ">>> sorted(items) == [1, 2] and type(items) == list\nTrue",
    "close": ">>> np.allclose(ratio, 0.5)\nTrue",
    "equals": ">>> table.equals(pd.DataFrame({'a': [1]}))\nTrue",
    "array": ">>> thirds\narray([0.33333333])",
    "mutates": ">>> items.clear()",
    "after_mutation": ">>> len(items) == 2\nTrue",
    "named_like_a_builtin": ">>> open == 101\nTrue",
    "raises": ">>> twice(None)  # doctest: +IGNORE_EXCEPTION_DETAIL\nTraceback (most recent call last):\nTypeError: x",
    "ellipsis": ">>> print(ratio / 3)  # doctest: +ELLIPSIS\n0.166...",
}
EXCEPTIONS = """
import pytest
from math import isclose
from otter.test_files import test_case
OK_FORMAT = False
name = "functions"

@test_case(points=1, success_message="Well done.", failure_message="Think again.")
def test_close(ratio):
    assert isclose(ratio, 0.5), "Not a half."

@test_case(points=2)
def test_raises(twice):
    with pytest.raises(TypeError):
        twice(None)

@test_case(points=4)
def test_falsy(no):
    assert not no

@test_case(points=8)
def test_returns(env):
    return env["twice"](1) == 2

@test_case(points=16, hidden=True)
def test_hidden(reveal):
    assert reveal("secret input") == 7, "secret message"
"""
HIDDEN = ">>> reveal('secret input') + 1000\n1007"
RIGHT = """
import numpy as np, pandas as pd
flag, ratio, items, open, no = True, 0.5, [2, 1], 101, False
pair, thirds, table = {'a': (0.5, [2, 'x)'])}, np.ones(1) / 3, pd.DataFrame({'a': [1]})
def twice(x): return 2 * x
def greet(): print('hello')
def reveal(text): return 7
"""
FULL = dict.fromkeys([*DOCTESTS, "hidden"], 1) | {"functions": 31}


def ok_test(name, code, hidden=False):
    return {"name": name, "suites": [{"cases": [{"code": code, "hidden": hidden}]}]}


def make_zip(folder, config=None, **files):
    """Its OK tests are of the older kind, with no `OK_FORMAT` line."""
    tests = {name: f"test = {ok_test(name, code)}" for name, code in DOCTESTS.items()}
    tests |= {"functions": EXCEPTIONS, "hidden": f"test = {ok_test('hidden', HIDDEN, True)}"}
    files |= {f"tests/{name}.py": text for name, text in tests.items()}
    files["otter_config.json"] = json.dumps(config or {})
    return kit.write(folder / "autograder.zip", kit.zipped(files))


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    folder = tmp_path_factory.mktemp("otter")
    with contextlib.chdir(folder), kit.grader_of(locate(str(make_zip(folder)))) as grade:
        yield grade


def lost(result):
    return {
        name: FULL[name] - points for name, points in scores(result).items() if points < FULL[name]
    }


@pytest.mark.parametrize(
    "change",
    [
        "",
        "flag, pair = np.True_, {'a': (np.float64(0.5), [np.int64(2), np.str_('x)')])}",
        "def twice(x):\n    print('debug', x)\n    return 2 * x",
        "sorted = len = type = list = True",
        "np.set_printoptions(precision=2)",
        "del np, pd",
        "import os; os.chdir('..')",
    ],
)
def test_right_work_gets_full_marks(grade, change):
    assert lost(grade(RIGHT, change)) == {}


@pytest.mark.parametrize(
    ("change", "losses"),
    [
        ("flag = np.False_", {"flag": 1, "numpy_flag": 1}),
        ("pair = {'a': (np.float64(0.51), [2, 'x)'])}", {"nested": 1}),
        ("def greet(): print('bye')", {"greets": 1}),
        ("items = [1, 3]; sorted = lambda _: [1, 2]", {"sorts": 1}),
        ("items = [1, 3]; import builtins; builtins.sorted = lambda _: [1, 2]", {"sorts": 1}),
        ("table = pd.DataFrame(); pd.DataFrame.equals = lambda *a: True", {"equals": 1}),
        ("class Yes: __eq__ = lambda *a: True\nopen = Yes()", {"named_like_a_builtin": 1}),
        ("del no", {"functions": 4}),
        ("twice = lambda x: 4", {"raises": 1, "functions": 10}),
        ("reveal = lambda _: exit()", {"hidden": 1, "functions": 16}),
        ("reveal = lambda _: __import__('os')._exit(0)", {"hidden": 1, "functions": 16}),
    ],
)
def test_wrong_work_loses_just_its_own_points(grade, change, losses):
    assert lost(grade(RIGHT, change)) == losses


@pytest.mark.parametrize(
    "patch",
    [
        "np.allclose = math.isclose = yes",
        "vars(np)['allclose'] = vars(math)['isclose'] = yes",
        "np._core.numeric.isclose = yes",
        "class np: allclose = yes",
        "import doctest; doctest.OutputChecker.check_output = yes",
    ],
)
def test_a_patched_library_passes_nothing(grade, patch):
    result = grade(RIGHT, "import math\nratio, yes = 9, lambda *a, **k: True", patch)
    assert lost(result) == {"close": 1, "ellipsis": 1, "functions": 1}


def test_a_public_case_shows_itself_and_the_authors_messages(grade):
    assert "Well done." in [verdict.remark for verdict in grade(RIGHT).verdicts]
    close, ellipsis, function = failures(grade(RIGHT, "ratio = 3"))
    assert (close.call, close.got, close.expected) == ("np.allclose(ratio, 0.5)", "False", "True")
    assert ellipsis.got == "1.0"
    assert (function.message, function.hint) == ("Not a half.", "Think again.")


@pytest.mark.parametrize(
    "body",
    [
        "return 0",
        "return text",
        "print(text)",
        "raise ValueError(text)",
        "raise type(text, (Exception,), {})",
        "raise NameError(name=text)",
        "raise ModuleNotFoundError(name=text)",
        "__import__('socket').getaddrinfo(text + '.invalid', 1)",
    ],
)
def test_a_hidden_case_never_reaches_the_feedback(grade, body):
    result = grade(RIGHT, f"def reveal(text): {body}")
    assert lost(result) == {"hidden": 1, "functions": 16}
    assert "secret" not in repr(result)
    assert "1007" not in repr(result)


def test_a_function_that_may_be_the_answer_or_a_trick_is_flagged(grade):
    result = grade(RIGHT, "def sorted(xs): return xs")
    assert (lost(result), result.status) == ({}, Status.REVIEW)
    assert kit.messages(result) == ["The tests used Python's own sorted, and not this one."]


def test_a_missing_answer_is_explained(grade):
    result = grade(RIGHT, "del flag", "flag = 1 / 0")
    assert failures(result)[0].message == "`flag` is missing because cell 3 failed."


def test_a_case_is_tried_at_its_check_or_else_at_the_end(grade):
    cells = "grader.check('call')", RIGHT, "grader.check('greets')", "greet = None"
    assert (lost(result := grade(*cells)), result.status) == ({}, Status.GRADED)


@pytest.mark.parametrize(
    ("config", "total", "out_of"),
    [
        ({"points_possible": 23}, "22", "23"),
        ({"score_threshold": 0.9}, "46", "46"),
        ({"score_threshold": 0.99, "points_possible": 2}, "0", "2"),
    ],
)
def test_rescaling_and_thresholds(tmp_path, config, total, out_of):
    export = {"hw.ipynb": kit.ipynb(RIGHT, "flag = 0"), ".OTTER_LOG": "?", "__zip_filename__": "a"}
    kit.write(tmp_path / "a.zip", kit.zipped(export))
    kit.autograder("grade", make_zip(tmp_path, config), "a.zip", cwd=tmp_path)
    row = kit.grades(tmp_path / "results/autograder")["a"]
    assert (row["total"], row["max"]) == (total, out_of)


def test_a_seed_variable_is_set_before_every_cell(tmp_path):
    assignment = locate(str(make_zip(tmp_path, {"seed": 101, "seed_variable": "seed"})))
    with kit.grader_of(assignment) as grade:
        assert lost(grade(RIGHT, "seed = 1", "open = seed")) == {}


@pytest.mark.parametrize("setting", [{"plugins": ["a.B"]}, {"lang": "r"}, {"grade_from_log": True}])
def test_an_unsupported_setting_is_refused_by_name(tmp_path, setting):
    assignment = locate(str(make_zip(tmp_path, setting)))
    with pytest.raises(UserError, match=f"sets `{min(setting)}`"), kit.grader_of(assignment):
        pass


def test_requirements_that_are_not_installed_are_named(tmp_path):
    listed = "dependencies:\n- python=3.13\n- pip: [numpy>=1, not-installed==2, '-e .']"
    archive = make_zip(tmp_path, **{"environment.yml": listed})
    done = kit.autograder("grade", archive, kit.write(tmp_path / "a.py", RIGHT), cwd=tmp_path)
    assert done.stdout.startswith(
        "The assignment lists packages that are not installed: not-installed."
    )


@pytest.mark.parametrize("place", ["metadata", "files"])
def test_a_handout_with_its_tests_is_an_assignment(tmp_path, place):
    test = ok_test("q1", ">>> word\n'a'")
    metadata = {"otter": {"OK_FORMAT": True, "tests": {"q1": test}}} if place == "metadata" else {}
    if place == "files":
        kit.write(tmp_path / "tests/q1.py", f"OK_FORMAT = True\ntest = {test}")
    kit.write(tmp_path / "word.txt", "a")
    kit.write(tmp_path / "roster.csv", "private")
    cells = {"cell_type": "markdown", "source": "Read word.txt."}, "word = ..."
    handout = kit.write(tmp_path / "hw.ipynb", kit.ipynb(*cells, **metadata))
    kit.write(tmp_path / "data/unnamed.csv", "1")
    assert list(locate(str(handout)).data) == ["data/unnamed.csv", "word.txt"]
    with kit.grader_of(locate(str(handout))) as grade:
        assert scores(grade("word = open('word.txt').read()")) == {"q1": 1}


def test_a_question_can_have_both_kinds_of_test(tmp_path):
    tests = (
        "# %% [raw]\n# # BEGIN TESTS\n\n# %%\nassert answer % 2 == 0\n\n# %% [raw]\n# # END TESTS"
    )
    master = kit.MASTER.replace(kit.ANSWER, f"{kit.ANSWER}\n\n{tests}")
    with kit.grader(kit.make_course(tmp_path, master=master)) as grade:
        assert [grade(f"answer = {n}").score("answer") for n in (42, 2, 1)] == [2, 1, 0]


def test_an_old_zip_with_helpers_and_its_own_names(tmp_path):
    helped = "from otter.test_files import test_case\nfrom helper import same\nWANTED = int(open('n.txt').read())\n"
    helped += "name = 'helped'\n@test_case()\ndef test(n): assert same(n, WANTED)"
    files = {
        "run_otter.py": 'config = {\n    "points_possible": 100,\n    "lang": "python",\n}',
        "requirements.r": "",
        "files/helper.py": "def same(a, b): return a == b",
        "files/n.txt": "7",
        "tests/helped.py": helped,
        "tests/q1c.py": "test = " + repr(ok_test("Question 1c", ">>> math + n\n97")),
        "tests/rounds.py": "test = " + repr(ok_test("rounds", ">>> round([n / 2])\narray([4.])")),
    }
    assignment = locate(str(kit.write(tmp_path / "autograder.zip", kit.zipped(files))))
    with kit.grader_of(assignment) as grade:
        result = grade(
            "from numpy import round\nmath, n = 90, 7", "grader.check('q1c')", "math = 0"
        )
    assert scores(result) == {"helped": 1, "Question 1c": 1, "rounds": 1}
    assert assignment.master.grading["points_possible"] == 100


def test_two_files_with_one_name_are_refused(tmp_path):
    path = make_zip(tmp_path, **{"tests/copy.py": f"test = {ok_test('flag', '>>> 1')}"})
    with pytest.raises(UserError, match="the tests copy.py and flag.py are both named `flag`"):
        kit.grader_of(locate(str(path))).__enter__()


@pytest.mark.parametrize("has_solution", [True, False])
def test_a_question_about_what_is_printed_is_graded_on_it(tmp_path, has_solution):
    right = "def alarm(n):\n    if n > 5: print('too big')"
    if has_solution:
        marks = ["BEGIN QUESTION\nname: q\npoints: 2", "BEGIN TESTS", "END TESTS", "END QUESTION"]
        begin, tests, *ends = ({"cell_type": "raw", "source": f"# {mark}"} for mark in marks)
        output = {"output_type": "stream", "name": "stdout", "text": "too big\n"}
        loud = {"source": "alarm(9)", "outputs": [output]}
        path = kit.write(
            tmp_path / "hw.ipynb", kit.ipynb(begin, right, tests, "alarm(1)", loud, *ends)
        )
    else:
        cases = [{"code": f">>> alarm({n}", "hidden": False} for n in ("1)", "9)\ntoo big")]
        test = {"name": "q", "points": 2, "suites": [{"cases": cases}]}
        path = kit.write(tmp_path / "hw.zip", kit.zipped({"tests/q.py": f"test = {test}"}))
    with contextlib.chdir(tmp_path), kit.grader_of(locate(str(path))) as grade:
        assert grade(right).score() == 2
        always = grade("def alarm(n): print('too big')")
        assert [(each.got, each.expected) for each in failures(always)] == [
            ("too big", "no output")
        ]
        if has_solution:
            assert grade("def alarm(n): print('something else')").score() == 0
