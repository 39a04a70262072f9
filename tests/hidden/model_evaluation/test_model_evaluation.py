"""Any shuffle is a right one, so these test properties and never which rows went where."""

import numpy as np
import pytest

from autograder import assert_close, record

SPLITTERS = [
    f"sklearn.model_selection.{name}" for name in ("train_test_split", "ShuffleSplit", "KFold")
]


def question(points):
    return pytest.mark.question("manual_split", points=points, forbid=SPLITTERS)


def table(rng, rows):
    """No two rows or targets are alike, so each can be traced."""
    X = rng.permutation(3 * rows).reshape(rows, 3) / 2
    return X, rng.permutation(rows) + 1000.0


def as_arrays(parts):
    assert len(parts) == 4, "Return four things: X_train, X_test, y_train, y_test."
    X_train, X_test, y_train, y_test = map(np.asarray, parts)
    assert (X_train.shape[:1], X_test.shape[:1]) == (y_train.shape[:1], y_test.shape[:1]), (
        "X and y have different numbers of rows. Return X_train, X_test, y_train, y_test, in order."
    )
    assert min(len(X_train), len(X_test)) > 0, "One of the two sets is empty."
    return X_train, X_test, y_train.ravel(), y_test.ravel()


@question(points=2)
def test_disjoint_and_complete(student, rng):
    """Puts each row in exactly one of the two sets."""
    X, y = table(rng, 23)
    X_train, X_test, y_train, y_test = as_arrays(student.manual_split(X, y))
    assert set(y_train).isdisjoint(y_test), "Some rows are in both sets."
    assert_close([*y_train, *y_test], y, ordered=False)
    assert_close([*X_train, *X_test], X, ordered=False)


@question(points=2)
def test_rows_stay_paired(student, rng):
    """Keeps each row with its own target."""
    X, y = table(rng, 30)
    targets = dict(zip(map(tuple, X), y, strict=True))
    X_train, X_test, y_train, y_test = as_arrays(student.manual_split(X, y, random_state=7))
    for row, target in zip([*X_train, *X_test], [*y_train, *y_test], strict=True):
        own = targets.get(tuple(row))
        assert target == own, f"The row {row} came back with the target {target}. Its own is {own}."


@question(points=2)
def test_sizes(student, rng):
    """Gives the test set its share of the rows, to within one."""
    for rows, options in (103, {}), (90, {"test_size": 0.3}), (40, {"test_size": 0.75}):
        _, X_test, _, _ = as_arrays(student.manual_split(*table(rng, rows), **options))
        share = rows * options.get("test_size", 0.2)
        assert abs(len(X_test) - share) <= 1 + 1e-9, (
            f"The test set has {len(X_test)} of {rows} rows. It should have about {share:.0f}."
        )


@question(points=1)
def test_shuffles(student, rng):
    """Shuffles the rows, differently for different seeds."""
    X, y = table(rng, 100)
    first, second = (as_arrays(student.manual_split(X, y, random_state=s))[3] for s in (1, 2))
    ends = set(y[: len(first)]), set(y[-len(first) :])
    assert set(first) not in ends, "The test set is one end of the data. Shuffle before you cut."
    assert set(first) != set(second), "Seeds 1 and 2 gave the same test set."


@question(points=2)
@pytest.mark.parametrize("seed", [0, 42], ids="seed {}".format)
def test_repeats(student, rng, seed):
    """Gives the same split twice for the same seed."""
    X, y = table(rng, 50)
    first, second = (as_arrays(student.manual_split(X, y, random_state=seed)) for _ in range(2))
    same = all(map(np.array_equal, first, second))
    assert same, f"Two calls with `random_state={seed}` gave different splits."


@question(points=1)
def test_inputs_unchanged(student, rng):
    """Splits without changing `X` or `y`."""
    call = record(student.manual_split, *table(rng, 20), random_state=3)
    as_arrays(call.value)
    assert not call.changed, f"The call changed `{call.changed[0]}`. Work on a copy."
