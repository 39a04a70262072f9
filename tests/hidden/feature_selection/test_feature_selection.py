"""The data is built from uncorrelated columns, so each p-value is chosen, whatever the seed."""

import numpy as np
import pandas as pd
import pytest

from autograder import assert_close, read_plot, record

ROWS = 60
NAMES = ["area", "age", "rooms", "floor", "noise", "light", "tax", "distance"]
P_VALUES = ["fit_multiple", "coefficient_p_values"]
BUILDS_ON = {  # directly, or through one another
    "plane": ["fit_multiple"],
    "coefficient_p_values": ["fit_multiple"],
    "backward_elimination": P_VALUES,
    "forward_selection": P_VALUES,
    "bidirectional_elimination": [*P_VALUES, "backward_elimination"],
    "vif": ["fit_multiple"],
    "plot_residuals": ["fit_multiple"],
    "find_outliers": ["fit_multiple"],
    "select_predictors": [*P_VALUES, "backward_elimination", "vif"],
}


def question(name, points, **options):
    return pytest.mark.question(name, points=points, builds_on=BUILDS_ON.get(name, ()), **options)


def data(rng, t_values, intercept=20, mix=None):
    """Predictors with these t statistics. About 2 is significant at 0.05, and 2.7 at 0.01.

    With `mix`, each predictor is instead the sum of those columns that its row of weights gives.
    """
    count = len(t_values)
    basis, _ = np.linalg.qr(np.column_stack([np.ones(ROWS), rng.normal(size=(ROWS, count + 1))]))
    columns, residual = basis[:, 1:-1], basis[:, -1] * np.sqrt(ROWS - count - 1)
    predictors = columns if mix is None else columns @ np.transpose(mix)
    X = pd.DataFrame(predictors, columns=rng.choice(NAMES, count, replace=False).tolist())
    y = pd.Series(intercept + columns @ t_values + residual, name="price")
    return X[rng.permutation(X.columns)], y


def measurements(rng, count):
    """Like real ones: correlated, far from zero, and with gaps in the index."""
    X, y = data(rng, [3, -2, 1, 0.5][:count], mix=np.tri(count))
    index = np.sort(rng.choice(np.arange(100, 400), ROWS, replace=False))
    return (10 * X + rng.uniform(5, 10, count)).set_axis(index), y.set_axis(index)


def check(function, student, reference, X, y, **options):
    expected = getattr(reference, function)(X, y, **options)
    assert_same_items(getattr(student, function)(X, y, **options), expected)


def assert_same_items(actual, expected):
    """Sorted, so that one mistake gives one value, and so one hint, whatever holds the items."""
    if isinstance(actual, list | tuple | set | np.ndarray | pd.Index | pd.Series):
        actual = sorted(actual, key=str)
    assert_close(actual, sorted(expected, key=str), ordered=False)


def by_name(values):
    assert isinstance(values, pd.Series | dict), "Return a Series, indexed by the columns' names."
    return dict(sorted(values.items(), key=str))


@question("fit_multiple", points=3)
@pytest.mark.parametrize("count", [1, 2, 4], ids=["one predictor", "two", "four"])
def test_fit_multiple(student, reference, rng, count):
    """Finds the intercept and the coefficients."""
    X, y = measurements(rng, count)
    assert_close(student.fit_multiple(X, y), reference.fit_multiple(X, y))


@question("plane", points=2)
def test_plane(student, reference, rng):
    """Gives the height of the fitted plane at each point of a grid."""
    arguments = *measurements(rng, 2), *np.meshgrid([4.0, 6.0, 8.0, 10.0], [5.0, 7.0, 9.0])
    assert_close(student.plane(*arguments), reference.plane(*arguments))


@question("coefficient_p_values", points=3)
@pytest.mark.parametrize("count", [1, 2, 4], ids=["one predictor", "two", "four"])
def test_p_values(student, reference, rng, count):
    """Gives each predictor's p-value under its name."""
    X, y = measurements(rng, count)
    y = 7 * y  # or the residual variance would be 1, which hides mistakes in working it out
    expected = by_name(reference.coefficient_p_values(X, y))
    assert_close(by_name(student.coefficient_p_values(X, y)), expected)


@question("backward_elimination", points=1)
def test_starts_with_all(student, reference, rng):
    """Keeps two predictors that only matter together."""
    X, y = data(rng, [0.2, 8], mix=[[1, 0], [1, 0.05]])
    check("backward_elimination", student, reference, X, y)


@question("backward_elimination", points=1)
def test_drops_weak_predictors(student, reference, rng):
    """Keeps the strong predictors and drops the weak ones."""
    check("backward_elimination", student, reference, *data(rng, [8, 0.5, -6, 1.1, 0.2]))


@question("backward_elimination", points=2)
def test_keeps_the_intercept(student, reference, rng):
    """Keeps the intercept in the model even when its p-value is the highest."""
    X, y = data(rng, [9, 1], intercept=5)
    X[X.corrwith(y).idxmin()] += 5  # with no intercept, this weak predictor would stand in for it
    check("backward_elimination", student, reference, X, y)


@question("backward_elimination", points=2)
def test_one_at_a_time(student, reference, rng):
    """Drops one of two predictors that say nearly the same, not both."""
    X, y = data(rng, [9, 0.3, 1], mix=[[1, 0, 0], [1, 0.05, 0], [0, 0, 1]])
    check("backward_elimination", student, reference, X, y)
    check("backward_elimination", student, reference, X.iloc[:, ::-1], y)


@question("backward_elimination", points=1)
def test_all_or_none(student, reference, rng):
    """Can keep every predictor, or none."""
    check("backward_elimination", student, reference, *data(rng, [5, -7, 9]))
    check("backward_elimination", student, reference, *data(rng, [0.3, -0.8, 1.1]))


@question("backward_elimination", points=2)
def test_significance_level(student, reference, rng):
    """Uses the significance level that it is given."""
    X, y = data(rng, [9, 2.3, 1.5, 0.2])
    check("backward_elimination", student, reference, X, y, significance_level=0.01)
    check("backward_elimination", student, reference, X, y, significance_level=0.2)


@question("backward_elimination", points=1)
def test_inputs_unchanged(student, reference, rng):
    """Selects without changing `X` or `y`."""
    X, y = data(rng, [7, 0.4, 5])
    call = record(student.backward_elimination, X, y)
    assert_same_items(call.value, reference.backward_elimination(X, y))
    assert not call.changed, f"The call changed `{call.changed[0]}`. Work on a copy."


def stepwise(points):
    """For a test that holds for both of the methods that start with no predictors."""
    names = "forward_selection", "bidirectional_elimination"
    cases = [pytest.param(name, marks=question(name, points)) for name in names]
    return pytest.mark.parametrize("method", cases)


@stepwise(points=1)
def test_judges_among_the_chosen(student, reference, rng, method):
    """Finds a predictor that only shows once a stronger one is in, and skips a near copy."""
    mix = [[1, 0, 0], [1, 0.3, 0], [0, 0, 1]]
    # Any stronger, and p-values from `1 - cdf` would tie at zero.
    check(method, student, reference, *data(rng, [9, 0.3, 2.6], mix=mix))


@stepwise(points=1)
def test_starts_from_nothing(student, reference, rng, method):
    """Can choose every predictor or none, and never finds a pair that only helps together."""
    check(method, student, reference, *data(rng, [5, -9]))
    check(method, student, reference, *data(rng, [0.3, 6], mix=[[1, 0], [1, 0.1]]))


@stepwise(points=1)
def test_entry_level(student, reference, rng, method):
    """Uses the significance level that it is given."""
    X, y = data(rng, [9, 2.3, 1.5])
    check(method, student, reference, X, y, significance_level=0.01)
    check(method, student, reference, X, y, significance_level=0.2)


@stepwise(points=1)
def test_overtaken_predictor(student, reference, rng, method):
    """Deals as the handout says with a first choice that later ones make useless."""
    mix = [[1, 0, 0], [0, 1, 0], [1, 1, 0.5]]
    check(method, student, reference, *data(rng, [20, 14, 0.3], mix=mix))


@question("collinear_pairs", points=2)
@pytest.mark.parametrize("options", [{}, {"threshold": 0.5}], ids=["by default", "above 0.5"])
def test_collinear_pairs(student, reference, rng, options):
    """Lists each strongly correlated pair once, whatever the sign."""
    mix = np.eye(6)
    mix[1, 0], mix[3, 2], mix[5, 4] = 3, -1.6, 0.8  # correlations of 0.95, -0.85 and 0.62
    X, _ = data(rng, np.zeros(6), mix=mix)
    expected, actual = (
        [tuple(sorted(pair)) for pair in notebook.collinear_pairs(X, **options)]
        for notebook in (reference, student)
    )
    assert_same_items(actual, expected)


@question("vif", points=3)
@pytest.mark.parametrize("count", [2, 3, 4], ids="{} predictors".format)
def test_vif(student, reference, rng, count):
    """Gives each predictor's VIF under its name."""
    X, _ = measurements(rng, count)
    assert_close(by_name(student.vif(X)), by_name(reference.vif(X)))


@question("plot_residuals", points=2)
def test_residual_points(student, reference, rng):
    """Draws a marker at (fitted value, residual) for each row."""
    X, y = measurements(rng, 3)
    intercept, coefficients = reference.fit_multiple(X, y)
    fitted = intercept + X @ coefficients
    read_plot(student.plot_residuals(X, y)).assert_points(fitted, y - fitted)


@question("plot_residuals", points=1)
def test_residual_labels(student, rng):
    """Labels the axes of its scatter plot."""
    drawing = read_plot(student.plot_residuals(*measurements(rng, 2)))
    assert len(drawing.points), "The plot has no markers."
    assert drawing.is_labelled, "Label both axes."


@question("find_outliers", points=2)
@pytest.mark.parametrize("options", [{}, {"threshold": 1.5}], ids=["by default", "beyond 1.5"])
def test_find_outliers(student, reference, rng, options):
    """Finds the rows that are far from the fit, on either side."""
    X, _ = measurements(rng, 2)
    errors = rng.uniform(-0.5, 0.5, ROWS)
    # About 5, 5 and 2 standard deviations, in central rows that cannot tilt the fit.
    central = np.argsort(((X - X.mean()) ** 2).sum(axis=1).to_numpy())[:3]
    errors[central] = 30, -30, 13
    check("find_outliers", student, reference, X, 40 * X.sum(axis=1) + errors, **options)


@question("select_predictors", points=1, show="inputs")  # students have this data
def test_oil(student, reference):
    """Selects the predictors of the oil company's share price."""
    check("select_predictors", student, reference, reference.market, reference.share_price)


@question("select_predictors", points=2)
@pytest.mark.parametrize(
    "options",
    [{}, {"max_vif": 100, "significance_level": 0.01}],
    ids=["by default", "other limits"],
)
def test_collinear_then_weak(student, reference, rng, options):
    """Drops collinear predictors one at a time, and then the weak ones."""
    mix = np.eye(5)
    mix[2] = 1, 1, 0.2, 0, 0  # significant, but with a VIF of 51; its two parts have 26
    X, y = data(rng, [8, -6, 4, 2.6, 0.3], mix=mix)
    check("select_predictors", student, reference, X, y, **options)
