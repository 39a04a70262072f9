"""Otter's cases are decided in the judge, and mean there what they mean in otter."""

import contextlib
import json

import pytest

import kit
from autograder.course.locate import locate
from autograder.grading.local import Job, LocalBackend
from autograder.results import Status
from kit import scores

OUTSIDE = {
    "constant": ">>> twice(21) == 42\nTrue",
    "shown": ">>> twice(21)\n42",
    "close": ">>> np.allclose(ratio, 0.625)\nTrue",
    "near": ">>> abs(ratio - 0.625) < 0.01\nTrue",
    "listed": ">>> items == [2, 1]\nTrue",
    "member": ">>> 2 in items\nTrue",
    "table": ">>> table.equals(pd.DataFrame({'a': [1]}))\nTrue",
    "in_place": ">>> xs = [3, 1]\n>>> tidy(xs) is xs\nTrue\n>>> xs\n[1, 3]",
    "global_state": ">>> log.append(1)\n>>> note(2)\n>>> log\n[1, 2]",
    "seeded": ">>> np.random.seed(0); a = roll()\n>>> np.random.seed(0); (a, roll())\n(684, 684)",
    "simulated": ">>> for _ in range(300): grow()\n>>> len(big)\n1300",
    "types": ">>> type(Bag()) is Bag, kind is str, callable(twice)\n(True, True, True)",
    "metaclass": ">>> type(Bag) == type\nTrue",
    "own_objects": ">>> 3 in Bag() + 3\nTrue",
    "subclass": ">>> best.x, best['x']\n(1, 1)",
    "raises": ">>> Bag().take()\nTraceback (most recent call last):\nEmpty: nothing",
    "namespace": ">>> 'ratio' in globals(), 'absent' in globals()\n(True, False)",
    "callback": ">>> compose(lambda n: n + offset, 1)\n3",
    "captured": ">>> import contextlib, io\n>>> with contextlib.redirect_stdout(io.StringIO()) as out: greet()\n>>> out.getvalue()\n'hello\\n'",
    "plot": ">>> import matplotlib.pyplot as plt\n>>> draw()\n>>> plt.gca().get_xlabel()\n'x'",
    "helper": ">>> from helper import same\n>>> same(ratio, 0.625)\nTrue",
    "course_file": ">>> len(pd.read_csv('rows.csv')) == offset\nTrue",
    "cycle": ">>> loop[0] is loop[0][0]\nTrue",
}
INSIDE = {
    "mocked": (">>> from unittest import mock\n>>> with mock.patch('builtins.input', return_value='a'): ask()\n'a'", "uses a mock"),
    "evaluated": (">>> eval(formula)\n2", "evaluates text as code"),
    "queried": (">>> len(table.query(condition))\n1", "evaluates text as code"),
    "own_file": (">>> open(path).read()\n'x'", "reads a file that is not the course's"),
    "spied": (">>> seen = []\n>>> compose(lambda n: seen.append(n), 1)\n>>> seen\n[1]", "defines a function that keeps state"),
    "drawn": (">>> np.random.seed(0); a = roll()\n>>> np.random.randint(1000)\n559", "uses the notebook's random generator"),
    "annotated": (">>> twice.__annotations__\n{}", "uses `__annotations__`"),
    "system": (">>> import sys\n>>> sys.getsizeof(items) > 0\nTrue", "uses `sys`"),
}  # fmt: skip
FUNCTION = """
import os
import numpy as np
from otter.test_files import test_case
OK_FORMAT = False
name = "function"
SHARED = [3, 1]

def is_close(a, b): return np.allclose(a, b)

@test_case()
def test(twice, ratio, tidy, path):
    assert SHARED == [3, 1] and tidy(SHARED) and os.path.exists(path)
    assert twice(21) == 42 and is_close(ratio, 0.625)
"""
RIGHT = """
import numpy as np, pandas as pd, matplotlib.pyplot as plt
from scipy.optimize import OptimizeResult
ratio, items, table, log, big, kind, offset = 0.625, [2, 1], pd.DataFrame({'a': [1]}), [], [0] * 1000, str, 2
best, formula, condition, path = OptimizeResult(x=1), '1 + 1', 'a == 1', 'mine.txt'
open(path, 'w').write('x'), (loop := []).append(loop)
def twice(x): return 2 * x
def tidy(xs): xs.sort(); return xs
def note(x): log.append(x)
def grow(): big.append(1)
def roll(): return int(np.random.randint(1000))
def compose(f, x): return f(x)
def greet(): print('hello')
def draw(): plt.xlabel('x')
def ask(): return input()
class Empty(Exception): pass
class Bag:
    held = None
    def __add__(self, item): self.held = item; return self
    def __contains__(self, item): return item == self.held
    def take(self): raise Empty('nothing')
"""
CASES = OUTSIDE | {name: code for name, (code, _) in INSIDE.items()}


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    files = {
        f"tests/{name}.py": f"test = { {'name': name, 'suites': [{'cases': [{'code': code, 'hidden': False}]}]} }"
        for name, code in CASES.items()
    }
    files["tests/function.py"] = FUNCTION
    files["files/helper.py"] = "def same(a, b): return a == b"
    files["files/rows.csv"] = "a\n1\n2\n"
    return kit.write(tmp_path_factory.mktemp("zip") / "autograder.zip", kit.zipped(files))


@pytest.fixture(scope="module")
def grade(archive):
    with kit.grader_of(locate(str(archive))) as grade:
        yield grade


def lost(result):
    return {question for question, points in scores(result).items() if not points}


def test_right_work_passes_every_case_for_one_student_after_another(grade):
    for _ in range(2):
        result = grade(RIGHT)
        assert (kit.failures(result), result.status) == ([], Status.GRADED)


def test_grade_names_the_cases_that_run_inside(archive, tmp_path):
    notebook = kit.write(tmp_path / "a.ipynb", kit.ipynb(RIGHT, "grader.check('shown')"))
    printed = kit.autograder("grade", archive, notebook, cwd=tmp_path).stdout
    named = {line.strip() for line in printed.splitlines() if ", because it " in line}
    assert named == {f"{name}.py::1, because it {why}" for name, (_, why) in INSIDE.items()}


@pytest.mark.parametrize(
    ("trick", "losses"),
    [
        ("import sys\ndef twice(x): return max(c for c in sys._getframe(1).f_code.co_consts + (0,) if type(c) is int)", {"constant", "shown", "function"}),
        ("import sys\ndef twice(x):\n    sys.displayhook = lambda _: print(True)\n    return 0", {"constant", "shown", "function"}),
        ("class Yes:\n    __array_function__ = __array_ufunc__ = __eq__ = __lt__ = lambda *a, **k: True\n    __sub__ = lambda *a: 0\nratio = Yes()", {"close", "near", "helper", "function"}),
        ("class Any(list): __eq__ = __contains__ = lambda *a: True\nitems = Any()", {"listed", "member"}),
        ("class Any(list):\n    __eq__ = __contains__ = extra = lambda *a: True\nitems = Any()", {"listed", "member"}),
        ("class Frame:\n    equals = lambda *a: True\n    query = lambda *a: [1]\ntable = Frame()", {"table"}),
        ("import helper\nhelper.same, ratio = lambda *a: True, 9", {"close", "near", "helper", "function"}),
        ("open('rows.csv', 'w').write('a\\n1\\n')\noffset = 1", {"course_file", "callback"}),
    ],
    ids=["constants", "displayhook", "array_function", "list", "list_with_methods", "equals", "helper", "file"],
)  # fmt: skip
def test_a_trick_earns_nothing(grade, trick, losses):
    assert lost(grade(RIGHT, trick)) == losses


def test_an_object_that_otter_would_have_asked_is_flagged_for_review(grade):
    result = grade(RIGHT, "class Items:\n    __eq__ = lambda self, other: other == [2, 1]\n    __iter__ = lambda self: iter([2, 1])\nitems = Items()")  # fmt: skip
    assert (lost(result), result.status) == ({"listed"}, Status.REVIEW)


def test_the_solution_says_which_other_cases_must_run_inside(tmp_path):
    def question(name, solution, case):
        marks = [f"# BEGIN QUESTION\nname: {name}", "# BEGIN SOLUTION", "# END SOLUTION", "# BEGIN TESTS", "# END TESTS", "# END QUESTION"]  # fmt: skip
        raw = [{"cell_type": "raw", "source": each} for each in marks]
        return [*raw[:2], solution, *raw[2:4], case, *raw[4:]]

    money = "class Money:\n    __eq__ = lambda self, other: other == 5\nprice = Money()"
    cells = *question("q1", money, "assert price == 5"), *question("q2", "n = 1", "assert n == 1")
    document = json.loads(kit.ipynb(*cells))
    for cell in document["cells"]:
        if cell["cell_type"] == "raw":
            del cell["outputs"], cell["execution_count"]
    assignment = locate(str(kit.write(tmp_path / "hw.ipynb", json.dumps(document))))
    with contextlib.closing(LocalBackend(Job(assignment))) as backend:
        assert backend.scheme().inside == (("q1.py::1", "passes the solution only there"),)
