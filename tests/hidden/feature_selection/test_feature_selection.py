"""The data is built from uncorrelated columns, so each p-value is chosen, whatever the seed."""

import numpy as np
import pandas as pd
import pytest

from autograder import assert_close, record

ROWS = 60
NAMES = ["area", "age", "rooms", "floor", "noise", "light", "tax", "distance"]


def question(points):
    return pytest.mark.question("backward_elimination", points=points)


def data(rng, t_values, intercept=20):
    """Predictors with these t statistics. About 2 is significant at 0.05, and 2.7 at 0.01."""
    count = len(t_values)
    basis, _ = np.linalg.qr(np.column_stack([np.ones(ROWS), rng.normal(size=(ROWS, count + 1))]))
    columns, residual = basis[:, 1:-1], basis[:, -1] * np.sqrt(ROWS - count - 1)
    X = pd.DataFrame(columns, columns=rng.choice(NAMES, count, replace=False).tolist())
    y = pd.Series(intercept + columns @ t_values + residual, name="price")
    return X[rng.permutation(X.columns)], y


def check(student, reference, X, y, **options):
    expected = reference.backward_elimination(X, y, **options)
    assert_close(student.backward_elimination(X, y, **options), expected, ordered=False)


@question(points=2)
def test_drops_weak_predictors(student, reference, rng):
    """Keeps the strong predictors and drops the weak ones."""
    check(student, reference, *data(rng, [8, 0.5, -6, 1.1, 0.2]))


@question(points=2)
def test_keeps_the_intercept(student, reference, rng):
    """Keeps the intercept in the model even when its p-value is the highest."""
    X, y = data(rng, [9, 1], intercept=5)
    X[X.corrwith(y).idxmin()] += 5  # with no intercept, this weak predictor would stand in for it
    check(student, reference, X, y)


@question(points=2)
def test_one_at_a_time(student, reference, rng):
    """Drops one of two predictors that say nearly the same, not both."""
    X, y = data(rng, [9, 0.3, 1])
    spare, _, strong = X.corrwith(y).sort_values().index
    X[spare] = X[strong] + 0.05 * X[spare]
    check(student, reference, X, y)


@question(points=1)
def test_all_or_none(student, reference, rng):
    """Can keep every predictor, or none."""
    check(student, reference, *data(rng, [5, -7, 9]))
    check(student, reference, *data(rng, [0.3, -0.8, 1.1]))


@question(points=2)
def test_significance_level(student, reference, rng):
    """Uses the significance level that it is given."""
    X, y = data(rng, [9, 2.3, 1.5, 0.2])
    check(student, reference, X, y, significance_level=0.01)
    check(student, reference, X, y, significance_level=0.2)


@question(points=1)
def test_inputs_unchanged(student, reference, rng):
    """Selects without changing `X` or `y`."""
    X, y = data(rng, [7, 0.4, 5])
    call = record(student.backward_elimination, X, y)
    assert_close(call.value, reference.backward_elimination(X, y), ordered=False)
    assert not call.changed, f"The call changed `{call.changed[0]}`. Work on a copy."
