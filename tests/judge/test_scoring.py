"""Partial credit, extra credit, choices, efficiency and forbidden modules."""

import pytest

import kit
from autograder.errors import UserError
from autograder.results import PointScheme, TestSpec

MASTER = """
accuracy, error, bonus, picks = 0.95, 1.0, True, ["A", "C"]
def add(n): return sum(range(n))
def root(x): return x ** 0.5
"""
TESTS = """
from autograder import assert_choice, partial_credit

@pytest.mark.question("accuracy", points=4)
def test_accuracy(student): partial_credit(student.accuracy, zero=0.5, full=0.9, name="accuracy")

@pytest.mark.question("error", points=2, show="nothing")
def test_error(student): partial_credit(student.error, zero=4, full=2)

@pytest.mark.question("bonus", points=3, extra_credit=True)
def test_bonus(student): assert student.bonus is True

@pytest.mark.question("picks")
def test_picks(student, reference): assert_choice(student.picks, reference.picks)

@pytest.mark.question("add", max_slowdown=3)
def test_add(student): assert student.add(10**5) == 4999950000

@pytest.mark.question("root", forbid=["math", "sklearn.metrics"])
def test_root(student): assert_close(student.root(9), 3)
"""
pytestmark = pytest.mark.xdist_group("scoring")


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """A function from a change to the solution to one question's score and failure."""
    root = kit.make_course(tmp_path_factory.mktemp("scoring"), TESTS, MASTER, limits="{}")
    with kit.grader(root) as grade:

        def graded(question, code):
            result = grade(MASTER, code)
            assert result.status == "graded"
            (verdict,) = (each for each in result.verdicts if each.test.question == question)
            return result.score(question), verdict.failure and verdict.failure.message

        yield graded


@pytest.mark.parametrize(
    ("question", "code", "score", "message"),
    [
        ("accuracy", "accuracy = 0.9", 4, None),
        ("accuracy", "accuracy = 0.8", 3, "Your accuracy is 0.8. Points begin at 0.5, and 0.9 earns them all."),
        ("accuracy", "accuracy = 0.1", 0, "Your accuracy is 0.1. Points begin at 0.5, and 0.9 earns them all."),
        ("accuracy", "accuracy = float('nan')", 0, "Your accuracy is nan, which earns nothing."),
        ("error", "error = 3.5", 0.5, "Your score is 3.5. Points begin at 4, and 2 earns them all."),
        ("bonus", "", 3, None),
        ("picks", "picks = 'c, (a)'", 1, None),
        ("picks", "picks = {'A', 'B', 'C'} - {'A', 'C'}", 0, "You chose {'B'}, which is not the right answer."),
        ("picks", "picks = 1.5", 0, 'Give your choice as text, like "A", or several as a list.'),
        ("add", "def add(n): return n * (n - 1) // 2", 1, None),
        ("add", "def add(n): return sum(1 for a in range(n) for _ in range(a))", 0, "`add(n)` is too slow: it may take 3 times as long as the solution."),
        ("root", "from math import sqrt as s\ndef root(x): return s(x)", 0, "`root(x)` uses `math`, which this question forbids."),
        ("root", "from sklearn.metrics import mean_absolute_error as m\nroot = lambda x: m([3], [0])", 0, "`root(x)` uses `sklearn.metrics`, which this question forbids."),
        ("root", "import math, statistics\nmath.sqrt(2)\nroot = lambda x: statistics.geometric_mean([1, x])", 1, None),
    ],
)  # fmt: skip
def test_scores_and_messages(graded, question, code, score, message):
    assert graded(question, code) == (score, message)


def test_extra_credit_is_not_in_what_the_work_is_out_of():
    tests = TestSpec("a", "q", "", 8), TestSpec("b", "q", "", 2, is_extra=True)
    manual = TestSpec("m", "m", "", 4), TestSpec("x", "x", "", 1, is_extra=True)
    scheme = PointScheme(tests, manual)
    assert (scheme.maximum("q"), scheme.out_of, scheme.out_of_when_marked) == (10, 8, 12)
    assert (scheme.extra_credit, PointScheme(tests[:1], scale=50).extra_credit) == (3, 0)
    assert (scheme.scaled(10), PointScheme(tests[1:]).scaled(2)) == (10, 2)


def test_extra_credit_from_tests_and_marks_reaches_the_total(tmp_path):
    essay = "# %% [raw]\n# # BEGIN QUESTION\n# name: essay\n# manual: true\n# points: 2\n# extra_credit: true\n\n# %% [raw]\n# # END QUESTION\n"
    tests = kit.TESTS.replace('question("answer"', 'question("answer", extra_credit=True')
    kit.make_course(tmp_path, tests, f"{kit.MASTER}\n{essay}")
    kit.write(tmp_path / "ana.ipynb", kit.ipynb(kit.DOUBLE, kit.ANSWER))
    kit.autograder("grade", "hw", "ana.ipynb", cwd=tmp_path)
    sheet = (tmp_path / "results/hw/grades.csv").read_text().replace("ana,2,1,,", "ana,2,1,1.5,")
    kit.autograder("mark", "hw", kit.write(tmp_path / "marks.csv", sheet), cwd=tmp_path)
    row = kit.grades(tmp_path / "results/hw")["ana"]
    assert (row["total"], row["max"], row["status"]) == ("4.5", "2", "graded")


def test_every_failure_of_the_reference_is_reported_at_once(tmp_path):
    kit.make_course(tmp_path, kit.TESTS.replace("42", "41").replace("== reference", "!= reference"))
    with pytest.raises(UserError, match="(?s)test_large.*test_answer"), kit.grader(tmp_path):
        pass
