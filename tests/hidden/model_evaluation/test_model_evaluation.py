"""Any shuffle is a right one, so a split is tested by its properties, never by its rows."""

import numpy as np
import pytest

from autograder import assert_close, record

SPLITTERS = [
    f"sklearn.model_selection.{name}"
    for name in ("train_test_split", "BaseShuffleSplit", "BaseCrossValidator")
]
METRICS = [
    f"sklearn.metrics.{name}"
    for name in ("r2_score", "mean_absolute_error", "mean_squared_error", "root_mean_squared_error")
]


def split_question(points):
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


def split(student, X, y, **options):
    """No other property counts unless the two sets are about as many rows as the data."""
    parts = as_arrays(student.manual_split(X, y, **options))
    count = len(parts[0]) + len(parts[1])
    assert abs(count - len(X)) <= 1, f"The two sets hold {count} rows, but the data has {len(X)}."
    return parts


def has_share(part, rows, share):
    return abs(len(part) - rows * share) <= 1 + 1e-9


@split_question(points=2)
def test_disjoint_and_complete(student, rng):
    """Puts each row in exactly one of the two sets."""
    X, y = table(rng, 23)
    X_train, X_test, y_train, y_test = as_arrays(student.manual_split(X, y))
    assert set(y_train).isdisjoint(y_test), "Some rows are in both sets."
    assert len({*y_train, *y_test}) >= len(y), "Some rows are in neither set."
    assert_close([*y_train, *y_test], y, ordered=False)
    assert_close([*X_train, *X_test], X, ordered=False)


@split_question(points=2)
def test_rows_stay_paired(student, rng):
    """Keeps each row with its own target."""
    X, y = table(rng, 30)
    targets = dict(zip(map(tuple, X), y, strict=True))
    X_train, X_test, y_train, y_test = split(student, X, y, random_state=7)
    for row, target in zip([*X_train, *X_test], [*y_train, *y_test], strict=True):
        own = targets.get(tuple(row))
        assert target == own, f"The row {row} came back with the target {target}. Its own is {own}."


@split_question(points=2)
def test_sizes(student, rng):
    """Gives the test set its share of the rows, to within one."""
    _, X_test, _, _ = split(student, *table(rng, 103))
    assert not has_share(X_test, 103, 0.8), "The test set has the training set's share of the rows."
    assert has_share(X_test, 103, 0.2), f"The test set has {len(X_test)} of 103 rows, not 20%."
    for rows, share in (90, 0.3), (40, 0.75):
        _, X_test, _, _ = split(student, *table(rng, rows), test_size=share)
        assert has_share(X_test, rows, share), (
            f"The test set has {len(X_test)} of {rows} rows, not {share:.0%}."
        )


@split_question(points=1)
def test_shuffles(student, rng):
    """Shuffles the rows, differently for different seeds."""
    X, y = table(rng, 100)
    first, second = (split(student, X, y, random_state=s)[3] for s in (1, 2))
    ends = set(y[: len(first)]), set(y[-len(first) :])
    assert set(first) not in ends, "The test set is one end of the data. Shuffle before you cut."
    neighbours = np.isin(y, first) & np.isin(np.roll(y, 1), first)
    assert neighbours.sum() < len(first) - 2, "The test set is one block of rows. Shuffle them."
    assert set(first) != set(second), "Seeds 1 and 2 gave the same test set."


@split_question(points=2)
@pytest.mark.parametrize("seed", [0, 42], ids="seed {}".format)
def test_repeats(student, rng, seed):
    """Gives the same split twice for the same seed."""
    X, y = table(rng, 50)
    first, second = (split(student, X, y, random_state=seed) for _ in range(2))
    same = all(map(np.array_equal, first, second))
    assert same, f"Two calls with `random_state={seed}` gave different splits."


@split_question(points=1)
def test_inputs_unchanged(student, rng):
    """Splits without changing `X` or `y`."""
    call = record(student.manual_split, *table(rng, 20), random_state=3)
    assert abs(sum(map(len, as_arrays(call.value)[:2])) - 20) <= 1, "This is not a split of `X`."
    assert not call.changed, f"The call changed `{call.changed[0]}`. Work on a copy."


def predictions(rng, bias, spread):
    """As on new data: the errors do not average zero, and some lie on each side of the bias."""
    y_true = rng.permutation(np.linspace(10, 30, 12)) + rng.normal(size=12)
    errors = bias + spread * rng.permutation(np.linspace(-1, 1, 12) + rng.uniform(-0.1, 0.1, 12))
    return y_true.round(2), (y_true + errors).round(2)


SMALL, LARGE = pytest.param(0.2, 0.6, id="small errors"), pytest.param(-3, 7, id="large errors")


@pytest.mark.question("r_squared", points=3, forbid=METRICS)
@pytest.mark.parametrize(
    ("bias", "spread"), [SMALL, LARGE, pytest.param(12, 3, id="worse than the mean")]
)
def test_r_squared(student, reference, rng, bias, spread):
    """Scores predictions on new data."""
    pair = predictions(rng, bias, spread)
    assert_close(student.r_squared(*pair), reference.r_squared(*pair))


@pytest.mark.question("mae", points=2, forbid=METRICS)
@pytest.mark.parametrize(("bias", "spread"), [SMALL, LARGE])
def test_mae(student, reference, rng, bias, spread):
    """Finds the mean absolute error."""
    pair = predictions(rng, bias, spread)
    assert_close(student.mae(*pair), reference.mae(*pair))


@pytest.mark.question("rmse", points=2, forbid=METRICS)
@pytest.mark.parametrize(("bias", "spread"), [SMALL, LARGE])
def test_rmse(student, reference, rng, bias, spread):
    """Finds the root mean squared error."""
    pair = predictions(rng, bias, spread)
    assert_close(student.rmse(*pair), reference.rmse(*pair))


@pytest.mark.question("penguin_fit", points=1)
def test_penguin_split(student, reference):
    """Splits flipper length and body mass 80/20, with `random_state=42`."""
    for part in "X_test", "y_test", "X_train", "y_train":
        assert_close(np.ravel(getattr(student, part)), np.ravel(getattr(reference, part)))


def fitted_line(model):
    assert hasattr(model, "coef_"), "`model` should be a fitted LinearRegression."
    return np.append(model.intercept_, model.coef_)


def own_training_line(student):
    """From the student's own split, so that a wrong split costs only the point for splitting."""
    slope, intercept = np.polyfit(np.ravel(student.X_train), np.ravel(student.y_train), 1)
    return intercept, slope


@pytest.mark.question("penguin_fit", points=2)
def test_penguin_model(student):
    """`model` has the intercept and slope that fit your training rows."""
    expected = own_training_line(student)
    assert_close(fitted_line(student.model), expected)


@pytest.mark.question("penguin_fit", points=1)
def test_penguin_score(student, reference):
    """`test_r2` is your model's R-squared on your test rows."""
    intercept, slope = fitted_line(student.model)
    predicted = intercept + slope * np.ravel(student.X_test)
    expected = reference.r_squared(np.ravel(student.y_test), predicted)
    assert_close(student.test_r2, expected)


def curve(x):
    return np.cos(3 * x) + x


def sample(rng, size):
    """Spread over -1 to 1, where even the normal equations of degree 9 keep enough digits."""
    x = np.linspace(-1, 1, size) + rng.uniform(-0.02, 0.02, size)
    return x, curve(x) + rng.normal(scale=0.3, size=size)


@pytest.mark.question("polynomial_errors", points=3, builds_on=["rmse"])
@pytest.mark.parametrize("degree", [1, 6, 9], ids="degree {}".format)
def test_polynomial_errors(student, reference, rng, degree):
    """Finds a polynomial's training and test RMSE."""
    arguments = *sample(rng, 15), *sample(rng, 25), degree
    expected = reference.polynomial_errors(*arguments)
    assert_close(student.polynomial_errors(*arguments), expected, rtol=1e-4)


@pytest.mark.question("bias_variance", points=4)
@pytest.mark.parametrize("degree", [1, 5], ids="degree {}".format)
def test_bias_variance(student, reference, rng, degree):
    """Finds the squared bias and the variance over eight training sets."""
    x_test = np.linspace(-0.9, 0.9, 11)
    arguments = [sample(rng, 14) for _ in range(8)], x_test, curve(x_test), degree
    assert_close(student.bias_variance(*arguments), reference.bias_variance(*arguments), rtol=1e-4)
