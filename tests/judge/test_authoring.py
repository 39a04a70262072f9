"""What an author of hidden tests can write, and what they are told when it is wrong."""

import subprocess
import sys

import pytest

import kit
from autograder.errors import UserError
from autograder.results import Status
from kit import failures, scores

SOLUTION = """
import numpy as np
def root(x):
    if x < 0: raise ValueError("negative")
    return x ** 0.5
def invert(m): return np.linalg.inv(m)
def shout(items): print("hello"); items.append(1)
def apply(f, rng): return f(rng.integers(100))
def fit(x, y): return (x * y).sum() / (x * x).sum(), 0
def is_even(n): return n % 2 == 0
def think(seconds):
    import time
    end = time.process_time() + seconds
    while time.process_time() < end: pass
    return len(b"x" * 300_000_000)
class Counter:
    def __init__(self): self.n = 0
    def add(self, n): self.n += n; return self
    def __iter__(self): return iter(range(self.n))
"""
TESTS = """
import numpy as np
from hypothesis import given, strategies as st
question = pytest.mark.question

@pytest.fixture
def offset():
    yield 1

@question("raises")
def test_raises(student):
    with pytest.raises(ValueError, match="negative"):
        student.root(-1)
    with pytest.raises(np.linalg.LinAlgError):
        student.invert(np.zeros((2, 2)))

@question("raises_anything")
def test_raises_anything(student):
    pytest.raises(Exception, student.root, -1)

@question("cases", points=3)
@pytest.mark.parametrize("x", [3, 8, 15, pytest.param(24, marks=question("cases", points=5))])
def test_cases(student, x, offset):
    assert student.root(x + offset) == pytest.approx((x + offset) ** 0.5)

@question("hypothesis")
@given(x=st.integers(0, 10**6))
def test_any(student, reference, x):
    assert_close(student.root(x), reference.root(x))

@question("record")
def test_record(student, capsys):
    call = record(student.shout, items := [])
    assert (call.printed, call.changed, items) == ("hello\\n", ("items",), [])
    assert capsys.readouterr().out == "hello\\n"

@question("arguments")
def test_arguments(student, reference, rng):
    assert student.apply(lambda n: n + 1, rng) == reference.apply(lambda n: n + 1, rng)

@question("handles", show="all")
class TestHandles:
    def test_state(self, student, reference):
        n = student.Counter().add(2).n
        assert list(student.Counter().add(n).add(1)) == list(reference.Counter().add(n).add(1))
        assert n == 2

@question("truth")
def test_truth(student):
    assert all(map(student.is_even, [2, 4]))

@question("forbid", forbid=["numpy.polyfit", "math.fsum", "statistics.NormalDist"])
def test_forbid(student):
    assert_close(student.fit(np.arange(3.0), 2 * np.arange(3.0)), (2, 0))

@question("limits", seconds=10, memory_mb=400)
def test_limits(student):
    assert student.think(1.3)

@question("skipped")
@pytest.mark.skip
def test_skipped(student): ...
"""
FULL = dict.fromkeys(
    ["raises", "raises_anything", "hypothesis", "record", "arguments", "handles", "truth"], 1
) | {"cases": 8, "forbid": 1, "limits": 1}
QUICK = "think = lambda _: 1"


@pytest.fixture(scope="module")
def rich_course(tmp_path_factory):
    return kit.make_course(tmp_path_factory.mktemp("course"), TESTS, SOLUTION)


@pytest.fixture(scope="module")
def grade(rich_course):
    with kit.grader(rich_course) as grade:
        yield grade


def lost(result):
    return {question for question, points in scores(result).items() if points < FULL[question]}


def test_ordinary_pytest_works(grade):
    assert scores(grade(SOLUTION)) == FULL


def test_the_cases_of_a_test_share_its_points(grade):
    result = grade(SOLUTION, QUICK, "real = root\nroot = lambda x: 0 if x == 9 else real(x)")
    assert scores(result)["cases"] == 7


def test_hypothesis_shows_the_smallest_example(grade):
    result = grade(SOLUTION, QUICK, "real = root\nroot = lambda x: real(min(x, 1000))")
    assert [failure.inputs for failure in failures(result)] == [(("x", "1001"),)]


def test_a_student_cannot_make_hypothesis_discard_an_example(grade):
    dodge = """
        real, Unsatisfied = root, type('UnsatisfiedAssumption', (Exception,), {'__module__': 'hypothesis.errors'})
        def root(x):
            if x > 1000: raise Unsatisfied
            return real(x)"""
    assert lost(grade(SOLUTION, QUICK, dodge)) == {"hypothesis"}


def test_a_crash_is_not_an_exception(grade):
    result = grade(
        SOLUTION, QUICK, "root = lambda x: x**0.5 if x >= 0 else __import__('os')._exit(1)"
    )
    assert lost(result) == {"raises", "raises_anything"}


def test_a_missing_exception_is_named(grade):
    result = grade(SOLUTION, QUICK, "root = lambda x: abs(x) ** 0.5")
    assert failures(result)[0].message == "This should have raised ValueError, but it did not."


@pytest.mark.parametrize("body", ["return object()", "raise StopIteration"])
def test_truth_is_the_judges_to_decide(grade, body):
    assert lost(grade(SOLUTION, QUICK, f"def is_even(n): {body}")) == {"truth"}


def test_the_reference_answers_what_it_was_never_asked_before(grade):
    result = grade(SOLUTION, QUICK, "Counter.__init__ = lambda self: setattr(self, 'n', 1)")
    assert (
        failures(result)[0].message
        == "From your answer the test got [0, 1, 2, 3, 4], which should be [0, 1, 2, 3]."
    )


@pytest.mark.parametrize(
    "code",
    [
        "from numpy import polyfit as mine\nfit = lambda x, y: mine(x, y, 1)",
        "def fit(x, y):\n    try: np.polyfit(x, y, 1)\n    except BaseException: pass\n    return 2, 0",
        "import multiprocessing as mp\nfit = lambda *a: mp.Pool(1).apply(np.polyfit, (*a, 1))",
        "import math\nfit = lambda x, y: (math.fsum([2]), 0)",
        "import statistics\nfit = lambda x, y: (statistics.NormalDist(2).mean, 0)",
        "import sys\nfit = lambda x, y: sys.setprofile(None) or np.polyfit(x, y, 1)",
        "from concurrent.futures import *\nfit = lambda *a: ThreadPoolExecutor().submit(np.polyfit, *a, 1).result()",
    ],
)
def test_a_forbidden_shortcut_is_caught(grade, code):
    result = grade(SOLUTION, QUICK, code)
    assert lost(result) == {"forbid"}
    assert failures(result)[0].message.endswith("which this question forbids.")


def test_a_shortcut_is_allowed_elsewhere_and_so_is_its_name(grade):
    own = "def polyfit(): return 2, 0\nfit = lambda x, y: polyfit()"
    assert lost(grade(SOLUTION, QUICK, "np.polyfit([0, 1], [0, 2], 1)", own)) == set()


def test_a_tests_own_memory_limit_does_not_loosen_the_others(grade):
    result = grade(SOLUTION, QUICK, "is_even = lambda n: len(b'x' * 300_000_000)")
    assert failures(result)[0].message == "`is_even(n)` needed more than 256 MB of memory."


def test_limits_grow_with_the_reference(tmp_path):
    slow = "import time\nwhile time.process_time() < 2: pass\nbig = b'x' * 700_000_000\ntime.sleep(0.3)"
    course = kit.make_course(tmp_path, master=f"{kit.MASTER}\n# %%\n{slow}", limits="{}")
    with kit.grader(course) as grade:
        message = grade("__import__('numpy').empty(10**10)").problems[0].message
    assert int(message.split()[5]) >= 4 * 700


def test_a_fault_of_the_grader_is_no_score(tmp_path):
    tests = f"""
        import os
        @pytest.mark.question("answer")
        def test_a(student):
            open("{tmp_path}/needed").close()
            if student.answer == "die": os._exit(1)
    """
    needed = kit.write(tmp_path / "needed", "")
    with kit.grader(kit.make_course(tmp_path, tests)) as grade:
        assert grade("answer = 'die'").status is Status.GRADER_ERROR
        assert grade(kit.ANSWER).score() == 1
        needed.unlink()
        assert grade(kit.ANSWER).score() is None


@pytest.mark.parametrize(
    ("tests", "message"),
    [
        ("", "There are no tests to run"),
        ("def test_a(): pass", "test_hw.py::test_a belongs to no question. Add @pytest.mark"),
        ("@pytest.mark.question('q', point=1)\ndef test_a(): pass", "`point` in its marker"),
        ("@pytest.mark.question('total')\ndef test_a(): pass", "`total` is a column of grades.csv"),
        ("@pytest.mark.question('q', forbid='numpy.oops')\ndef test_a(): pass", "forbids `numpy.oops`"),
        ("@pytest.mark.question('q')\ndef test_a(student): student.nope", "The reference fails test_hw.py::test_a"),
        ("import not_there", "No module named 'not_there'"),
    ],
)  # fmt: skip
def test_an_authors_mistake_stops_grading(tmp_path, tests, message):
    with pytest.raises(UserError, match=message), kit.grader(kit.make_course(tmp_path, tests)):
        pass


def run_pytest(*arguments, cwd):
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True)


def test_plain_pytest_runs_against_the_reference(rich_course):
    assert "13 passed, 1 skipped" in run_pytest("tests/hidden/hw", cwd=rich_course).stdout


def test_pytest_runs_against_one_submission_with_the_inputs_of_grade(course, tmp_path):
    cells = "grader.check('answer')", "def double(x):\n    return x / 0", kit.ANSWER
    kit.write(tmp_path / "a.ipynb", kit.ipynb(*cells))
    output = run_pytest(
        course / "tests/hidden/hw", "--submission", "a.ipynb", "-l", cwd=tmp_path
    ).stdout
    assert "2 failed, 1 passed" in output
    assert "cell 2, line 2: return x / 0" in output
    assert "clients.py" not in output
    with kit.grader(course) as grade:
        assert failures(grade(*cells))[1].inputs[0][1] in output
