"""`vary` changes an input, and keeps what a right answer may rely on."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder import vary

rngs = st.integers(0, 2**32).map(np.random.default_rng)


@given(rngs)
def test_equally_long_values_keep_the_same_rows(rng):
    table = pd.DataFrame({"id": range(30), "name": [f"n{n}" for n in range(30)]})
    new, labels, words, count = vary(rng, table, np.arange(30) * 2, list(table.name), 30)
    assert 15 < count == len(new) < 30
    assert (list(labels), words) == (list(new.id * 2), list(new.name))
    assert new.index.equals(pd.RangeIndex(count))


@given(rngs)
@pytest.mark.parametrize(
    ("value", "holds"),
    [
        (np.array([0.2, 0.3, 0.5]), lambda v: np.isclose(v.sum(), 1)),
        (np.full(20, 0.05), lambda v: np.isclose(v.sum(), 1)),
        ([1, 4, 9], lambda v: v == sorted(set(v)) and {type(n) for n in v} == {int}),
        (np.array([3.5, 2.0, -1.0]), lambda v: v[0] >= v[1] > 0 > v[2]),
        (np.array([0.0, 1.0, 1.0]), lambda v: set(v) <= {0, 1}),
        (np.array([[2.0, 1.0], [1.0, 3.0]]), lambda v: (v == v.T).all()),
        (np.ones((12, 12)) * 2, lambda v: v.shape == (12, 12)),
        (0.9, lambda v: 0 < v <= 0.9),
        (3, lambda v: 2 <= v <= 5),
        ("2027-01-02", lambda v: v == "2027-01-02"),
        ({"a": 1.5, "b": True}, lambda v: list(v) == ["a", "b"] and v["b"] is True),
        (pd.DataFrame({"a": [1.5, 2.5], "b": ["x", "y"]}), lambda v: list(v.b) == ["x", "y"]),
    ],
)
def test_what_is_kept(value, holds, rng):
    varied = vary(rng, value)
    assert type(varied) is type(value)
    assert holds(varied)


@pytest.mark.parametrize("value", [2.5, 7, [1, 2, 3], np.zeros(2), "banana", "one two three", (1.5, 2)])  # fmt: skip
def test_it_changes_and_repeats_with_the_seed(value):
    first, again = ([repr(vary(np.random.default_rng(n), value)) for n in range(9)] for _ in "ab")
    assert first == again
    assert len(set(first)) > 2
