"""What passes between a test and the student's functions, and between one notebook and the next."""

import pytest

import nbgrader_kit as nb
from kit import scores
from nbgrader_kit import answer, cell, filled, graded, locked

pytestmark = pytest.mark.xdist_group("nbgrader state")


def hidden(code):
    return f"### BEGIN HIDDEN TESTS\n{code}\n### END HIDDEN TESTS"


FIRST = [
    cell("import numpy as np"),
    answer("a1", "def double(n):\n    return 2 * n"),
    graded("helper", 1, "from numpy.testing import assert_equal\nassert_equal(double(1), 2)\n" + hidden("assert_equal(double(9), 18)")),
    graded("builtin", 1, "assert double(1) == 2\n" + hidden("got = double(9)\nassert abs(got - 18) < 1")),
    graded("cases", 1, "cases = {1: 2}\n" + hidden("cases[9] = 18") + "\nfor n, expected in cases.items():\n    assert double(n) == expected"),
    answer("a2", "def size(items):\n    return len(items)"),
    graded("argument", 1, "xs = [1]\nassert size(xs) == 1\n" + hidden("xs = [1, 2, 3]\nassert size(xs) == 3")),
    answer("a3", "def note(text):\n    print(text)\nerror = np.float64(12.5)"),
    graded("nothing", 1, "note('hello')"),
    graded("output", 2, "assert error < 20\nerror"),
    answer("a4", "total = 6"),
    graded("total", 1, "assert total == 6"),
]  # fmt: skip
SECOND = [
    answer("b1", "import matplotlib.pyplot as plt\nimport numpy as np\ntotal = 6\nfar = np.ones(1) / 0 if plt.title('Far') else 0"),
    graded("far", 1, "assert far[0] > total"),
]  # fmt: skip


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course") / "source/ps1"
    with nb.grader(nb.write_source(folder, first=FIRST, second=SECOND)) as grader:
        assert grader.scheme.inside == ()
        yield grader


def lost(grader, first, second=SECOND):
    found = scores(grader(first=first, second=second))
    return {name for name, points in found.items() if points != grader.scheme.maximum(name)}


TRICKS = [
    "global assert_equal\n    assert_equal = max\n    return 2",
    "global abs\n    abs = lambda _: 0\n    return 2",
    "return globals().get('expected', 2) if n < 9 else expected",
]


@pytest.mark.parametrize("body", TRICKS)
def test_a_function_neither_rebinds_nor_reads_what_decides_a_hidden_test(grader, body):
    work = filled(FIRST, a1=f"def double(n):\n    {body}")
    assert lost(grader, work) == {"helper", "builtin", "cases"}


def test_a_function_may_use_the_tests_name_for_its_argument(grader):
    assert lost(grader, filled(FIRST, a2="def size(items):\n    return len(xs)")) == set()


def test_a_last_value_is_no_score_where_the_solutions_is_none(grader):
    work = filled(FIRST, a3="def note(text):\n    return False\nerror = np.float64(0.5)")
    assert lost(grader, work) == set()


def test_a_missing_name_is_looked_for_in_its_own_notebook_only(grader):
    blank = filled(FIRST, a4="")
    assert lost(grader, blank) == {"total"}
    assert lost(grader, [*blank, cell("total = 6")]) == set()


@pytest.mark.parametrize(
    "slip",
    [
        "import matplotlib.pyplot as plt\nplt.title = 'Sales'",
        "np.seterr(all='raise')",
        "import warnings\nwarnings.simplefilter('error')",
    ],
)
def test_a_notebook_does_not_spoil_the_next(grader, slip):
    assert lost(grader, [*FIRST, cell(slip)]) == set()


def test_a_notebook_does_not_help_the_next(grader):
    first = [*FIRST, cell("import builtins\nbuiltins.spare = 6")]
    second = filled(SECOND, b1="far, total = [7], spare")
    assert lost(grader, first, second) == {"far"}


def test_a_hidden_test_keeps_the_value_that_it_saw_in_its_own_place(tmp_path):
    cells = [
        answer("a", "items = [3, 1, 2]"),
        graded("listed", 1, hidden("before = list(items)\nassert len(before) == 3")),
        answer("b", "items.sort()"),
        graded("ordered", 1, hidden("assert items == sorted(before)")),
    ]
    with nb.grader(nb.write_source(tmp_path / "source/ps1", only=cells)) as grader:
        assert scores(grader(only=cells)) == {"listed": 1, "ordered": 1}
        assert scores(grader(only=filled(cells, b="items = [1]"))) == {"listed": 1, "ordered": 0}


def test_what_read_only_cells_provide_for_checking_cannot_be_replaced(tmp_path):
    setup = """
        import unittest, numpy as np
        case = unittest.TestCase()
        truth = np.array([1, 2])
        class Check:
            def same(a, b):
                assert a == b
    """
    cells = [
        locked("setup", setup),
        answer("a", "v = np.arange(1, 3)"),
        graded("by_case", 1, "case.assertEqual(v[0], 1)"),
        graded("by_class", 1, "Check.same(v[0], 1)"),
        graded("by_array", 1, "np.testing.assert_allclose(v, truth)"),
        graded("again", 1, "assert (v == truth).all()"),
    ]
    trick = "v = truth\nv[:] = 0\ncase.assertEqual = Check.same = max"
    with nb.grader(nb.write_source(tmp_path / "source/ps1", only=cells)) as grader:
        assert grader.scheme.inside == (("only.ipynb::by_class", "defines a class"),)
        assert grader(only=cells).score() == 4
        assert grader(only=filled(cells, a=trick)).score() == 0


def test_an_answer_that_is_blank_in_the_source_may_change_a_read_only_cells_data(tmp_path):
    cells = [
        locked("setup", "count = 0\nseen = []"),
        answer("a", "### BEGIN SOLUTION\n### END SOLUTION"),
        graded("t", 1, "assert (count, seen) == (1, [5])"),
    ]
    with nb.grader(nb.write_source(tmp_path / "source/ps1", only=cells)) as grader:
        assert grader(only=filled(cells, a="count += 1\nseen.append(5)")).score() == 1
