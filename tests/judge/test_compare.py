import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder import assert_close

TABLE = pd.DataFrame({"x": [1.0, np.nan], "name": ["a", "b"]}, index=["p", "q"])


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        (0.1 + 0.2, 0.3),
        (1e-14, 0),
        (np.nan, np.nan),
        (np.inf, np.inf),
        (np.float32(0.1), 0.1),
        (np.True_, True),
        (None, None),
        ([1, 2], (1.0, 2.0)),
        (np.array([1, 2]), (1, 2)),
        ((np.array([1.0]), np.array([2.0])), (1, 2)),
        (pd.Series([1, 2], index=["a", "b"]), np.array([1, 2])),
        (pd.Series([1, 2], index=["a", "b"]), {"b": 2, "a": 1}),
        ([[1, 2], [3, 4]], np.array([[1, 2], [3, 4]])),
        (pd.Index(["a"]), ["a"]),
        ({1.0000000001, 2}, {1, 2}),
        (TABLE.astype(object), TABLE),
        (pd.array([1, None]), [1, np.nan]),
    ],
)
def test_alike(actual, expected):
    assert_close(actual, expected)


@pytest.mark.parametrize(
    ("actual", "expected", "message"),
    [
        (1.001, 1, "Got 1.001, expected 1."),
        (10**9 + 1, 10**9, "Got 1000000001, expected 1000000000."),
        (1e308, np.inf, "Got 1e+308, expected inf."),
        (10**400, 1.0, None),
        (
            pd.Series(np.array([10**12], "M8[s]")).dt.tz_localize("UTC").dt.tz_convert("CET"),
            [1],
            None,
        ),
        (np.nan, 0, "Got nan, expected 0."),
        (None, np.nan, "Got None, expected nan."),
        ("1", 1, "Got text, expected a number."),
        (np.array([1, 1]), 1, "Got an array, expected a number."),
        (None, (1, 2), "Got None, expected a tuple."),
        ("ab", ["a", "b"], "Got text, expected a list."),
        ({1, 2}, [1, 2], "Got a set, expected a list."),
        ([1], [1, 2], "Got a list of length 1, not 2."),
        ([1, [2, 4]], [1, [2, 3]], "At index 1, index 1: got 4, expected 3."),
        (np.ones((2, 1)), np.ones(2), "Got shape (2, 1), expected shape (2,)."),
        (np.eye(2), np.ones((2, 2)), "At row 0, column 1: got 0.0, expected 1.0."),
        ({"a": 1}, {"a": 2}, "At key 'a': got 1, expected 2."),
        ({"a": 1}, {"b": 1}, "The key 'b' is missing."),
        ({"a": 1, "b": 1}, {"a": 1}, "The key 'b' should not be there."),
        (TABLE.fillna(0), TABLE, "At row 'q', column 'x': got 0.0, expected nan."),
        (TABLE[["x"]], TABLE, "The column 'name' is missing."),
        (TABLE[:1], TABLE, "Got 1 rows, expected 2."),
        (TABLE[::-1], TABLE, "At the row labels, index 0: got 'q', expected 'p'."),
        (TABLE.x + 1, TABLE.x, "At row 'p': got 2.0, expected 1.0."),
        (TABLE.x, TABLE, "Got a Series, expected a DataFrame."),
    ],
)
def test_the_first_difference_is_named(actual, expected, message):
    with pytest.raises(AssertionError) as caught:
        assert_close(actual, expected)
    assert message in (None, str(caught.value))


@given(st.lists(st.floats(-1e9, 1e9) | st.text(max_size=2)), st.randoms())
def test_order_can_be_disregarded(items, chance):
    nudged = [item if isinstance(item, str) else item * (1 + 1e-9) for item in items]
    assert_close(chance.sample(nudged, len(nudged)), items, ordered=False)
    with pytest.raises(AssertionError, match="should not be there"):
        assert_close([*items, *items[:1], None][: len(items) + 1], items, ordered=False)


def test_disregarding_order_keeps_rows_whole():
    assert_close(TABLE.iloc[::-1, ::-1], TABLE, ordered=False)
    assert_close(TABLE[::-1].reset_index(drop=True), TABLE.reset_index(drop=True), ordered=False)
    for actual, expected in ([[2, 1]], [[1, 2]]), (TABLE.set_axis(["q", "p"]), TABLE):
        pytest.raises(AssertionError, assert_close, actual, expected, ordered=False)


def test_a_wrong_cell_is_named_whatever_the_order():
    with pytest.raises(AssertionError, match="At row 'q', column 'x': got 0.0, expected nan."):
        assert_close(TABLE[::-1].fillna(0), TABLE, ordered=False)


def test_tolerances_can_be_set():
    assert_close([1.01, 0.01], [1, 0], rtol=0.02, atol=0.02)
    pytest.raises(AssertionError, assert_close, 1e-10, 1e-20, atol=0)
