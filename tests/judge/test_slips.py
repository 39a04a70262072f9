"""Slips that are named with no listing, and failures in the student's words."""

import numpy as np
import pandas as pd
import pytest

import kit
from autograder import assert_close
from autograder.judge.feedback.slips import slip
from autograder.judge.objects.compare import Mismatch

TABLE = pd.DataFrame({"a": [1.5, 2.25, 4.0], "b": ["x", "y", "z"]}, index=[4, 7, 9])
GRID = np.arange(6).reshape(2, 3)


def hint(actual, expected, with_expected=True):
    with pytest.raises(Mismatch) as raised:
        assert_close(actual, expected)
    return slip(raised.value, with_expected=with_expected)


@pytest.mark.parametrize(
    ("actual", "expected", "words"),
    [
        (3.14, np.pi, "This is right, but rounded."),
        ([1, 2], [1.2, 1.7], "This is right, but rounded."),
        (-2.5, 2.5, "The size is right, but the sign is wrong."),
        (31.25, 0.3125, "This is off by a constant factor: yours is 100 times what it should be."),
        (TABLE.assign(a=TABLE.a * 1.5), TABLE, "This is off by a constant factor: yours is 1.5 times"),
        (GRID.T, GRID, "The values are right, but transposed"),
        (TABLE.T, TABLE, "The values are right, but transposed"),
        (TABLE[::-1], TABLE, "The rows are right, but in another order."),
        (TABLE.reset_index(drop=True), TABLE, "The rows are right, but they have another index."),
        (TABLE[["b", "a"]], TABLE, "The columns are right, but in another order."),
        ((2, 1), (1, 2), "The values are right, but in the wrong order."),
    ],
)  # fmt: skip
def test_a_slip_is_named(actual, expected, words):
    assert hint(actual, expected).startswith(words)


@pytest.mark.parametrize(
    ("actual", "expected"),
    [(6, 3), (0, 0.2), (3, 3.2), (1.7, 2.9), ([1, 5], [2, 3]), ([0, 0], [1, 2]), ("a", 1), (None, [1]), ([[1], []], [1, 2]), (10**400, 1.5), (np.array(1), np.array(2)), (TABLE[:2], TABLE)],
)  # fmt: skip
def test_no_slip_is_made_up(actual, expected):
    assert hint(actual, expected) == ""


def test_a_factor_is_not_given_where_the_expected_value_is_not():
    assert hint([2, 6], [1, 3], with_expected=False) == "This is off by a constant factor."


def test_row_labels_can_be_ignored():
    assert_close(TABLE.reset_index(drop=True), TABLE, index=False)
    assert_close(TABLE.a[::-1].set_axis([0, 1, 2]), TABLE.a, index=False, ordered=False)
    with pytest.raises(Mismatch):
        assert_close(TABLE[::-1], TABLE, index=False)


def test_failures_are_in_the_students_words(tmp_path):
    master = """
letter, names, pick = "B", ["a", "b"], max
class Model:
    def fit(self, X): return self
    def parts(self): return Parts()
class Parts:
    def __iter__(self): return iter([Parts()])
    def size(self): return 2
"""
    checks = [
        "assert student.letter == 'B'",
        "assert len(student.names) > 1",
        "assert 'b' in student.names",
        "assert student.pick(1, 2) >= 2",
        "student.Model().fit([1]).parts()",
        "assert [each.size() for each in student.Parts()] == [2]",
    ]
    tests = "".join(f'@pytest.mark.question("q", show="all")\ndef test_{n}(student): {check}\n' for n, check in enumerate(checks))  # fmt: skip
    wrong = "letter, names, pick = 'A', ['a'], min\nModel.fit = lambda s, X: None\nParts.size = lambda s: 1"
    with kit.grader(kit.make_course(tmp_path, tests, master)) as grade:
        letter, length, member, builtin, fit, item = kit.failures(grade(master, wrong))
    assert letter.message == "Got 'A', expected 'B'."
    assert length.message == "From your answer the test got 1, which should be more than 1."
    assert member.message == "Got ['a'], but it should hold 'b'."
    assert builtin.message == "Got 1, but it should be at least 2."
    assert (builtin.call, builtin.inputs) == (
        "pick(..., ...)",
        (("input 1", "1"), ("input 2", "2")),
    )
    assert fit.message.startswith("`fit` returned `None`.")
    assert item.call == "Parts()[i].size()"


def test_what_lost_points_comes_first_in_the_report(tmp_path):
    kit.write(kit.make_course(tmp_path) / "ana.ipynb", kit.ipynb(kit.DOUBLE, "answer = 41"))
    printed = kit.autograder("grade", "hw", "ana.ipynb", cwd=tmp_path).stdout
    assert printed.index("answer: 0 / 1") < printed.index("double: 2 / 2")
