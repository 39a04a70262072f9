import numpy as np
import pytest

from autograder import assert_close, read_plot, record

CORRELATORS = [
    "numpy.corrcoef",
    "scipy.stats.pearsonr",
    "pandas.DataFrame.corr",
    "pandas.Series.corr",
]
FACTORS = 1, 0.5  # a gradient with 1/n takes the steps of one with 2/n at half the rate


def noisy_line(rng, size, intercept, slope):
    x = rng.choice(np.arange(100, 1000), size, replace=False) / 100
    return x, (intercept + slope * x + rng.normal(size=size)).round(2)


def nearest(candidates, actual):
    """Of several pairs that could be meant, the one to compare with `actual`."""
    return min(candidates, key=lambda pair: np.abs(np.ravel(pair) - np.ravel(actual)).sum())


@pytest.mark.question("predict_price", points=1)
def test_one_house(student, reference, rng):
    """Predicts the price of one house."""
    tax, age = int(rng.integers(5000, 30000)), int(rng.integers(1, 80))
    assert_close(student.predict_price(tax, age), reference.predict_price(tax, age))


@pytest.mark.question("predict_price", points=1)
def test_many_houses(student, reference, rng):
    """Predicts a price for each house in a pair of arrays."""
    tax, age = rng.uniform(5000, 30000, 4).round(2), rng.uniform(1, 80, 4).round()
    assert_close(student.predict_price(tax, age), reference.predict_price(tax, age))


@pytest.mark.question("correlation", points=3, forbid=CORRELATORS)
@pytest.mark.parametrize(
    ("size", "slope"), [(6, 2), (50, -0.5), (30, 0)], ids=["rising", "falling", "level"]
)
def test_correlation(student, reference, rng, size, slope):
    """Finds the correlation of noisy points."""
    x, y = noisy_line(rng, size, intercept=20, slope=slope)
    assert_close(student.correlation(x, y), reference.correlation(x, y))


@pytest.mark.question("sum_squared_errors", points=2)
@pytest.mark.parametrize("line", [(4, 1.5), (20, -2)], ids=["a close line", "a poor line"])
def test_sum_squared_errors(student, reference, rng, line):
    """Adds up the squared errors of the line that it is given."""
    x, y = noisy_line(rng, 8, intercept=4, slope=1.5)
    assert_close(student.sum_squared_errors(x, y, *line), reference.sum_squared_errors(x, y, *line))


@pytest.mark.question("least_squares_params", points=3)
def test_few_points(student, reference, rng):
    """Fits a line through five points."""
    x, y = noisy_line(rng, 5, intercept=12, slope=3)
    assert_close(student.least_squares_params(x, y), reference.least_squares_params(x, y))


@pytest.mark.question("least_squares_params", points=3)
def test_many_points(student, reference, rng):
    """Fits a falling line through 500 points."""
    x, y = noisy_line(rng, 500, intercept=40, slope=-2.5)
    assert_close(student.least_squares_params(x, y), reference.least_squares_params(x, y))


@pytest.mark.question("least_squares_params", points=2)
def test_whole_numbers(student, reference, rng):
    """Works on arrays of whole numbers."""
    x = rng.choice(50, size=8, replace=False)
    y = 2 * x + rng.integers(20, 40, size=8)
    assert_close(student.least_squares_params(x, y), reference.least_squares_params(x, y))


@pytest.mark.question("least_squares_params", points=2)
def test_inputs_unchanged(student, reference, rng):
    """Finds the line without changing `x` or `y`."""
    x, y = noisy_line(rng, 10, intercept=-7, slope=np.pi)
    call = record(student.least_squares_params, x, y)
    assert_close(call.value, reference.least_squares_params(x, y))
    assert not call.changed, f"The call changed `{call.changed[0]}`. Work on a copy."


@pytest.mark.question("fit_sklearn", points=2)
def test_fit_sklearn(student, reference, rng):
    """Returns a model with the intercept and slope of the least-squares line."""
    x, y = noisy_line(rng, 20, intercept=8, slope=-3)
    model = student.fit_sklearn(x, y)
    assert hasattr(model, "coef_"), "Return the model itself, after calling its `fit`."
    assert_close(np.append(model.intercept_, model.coef_), reference.least_squares_params(x, y))


@pytest.mark.question("plot_fit", points=1, builds_on=["least_squares_params"])
def test_plot_points(student, rng):
    """Draws the points, on labelled axes."""
    x, y = noisy_line(rng, 12, intercept=15, slope=2)
    drawing = read_plot(student.plot_fit(x, y))
    # Markers on the fitted line, or at the point of means, do no harm.
    shown = all(np.isclose(drawing.points, point).all(axis=1).any() for point in np.c_[x, y])
    assert shown, "The plot should have a marker at each point, with `x` across and `y` up."
    assert drawing.is_labelled, "Label both axes."


@pytest.mark.question("plot_fit", points=2, builds_on=["least_squares_params"])
def test_plot_line(student, reference, rng):
    """Draws a line with the least-squares intercept and slope."""
    x, y = noisy_line(rng, 12, intercept=30, slope=-2)
    lines = read_plot(student.plot_fit(x, y)).lines
    assert lines, "The plot has no straight line."
    expected = reference.least_squares_params(x, y)
    assert_close(nearest(lines, expected), expected)


@pytest.mark.question("gradient_descent", points=4)
@pytest.mark.parametrize("line", [(4, 3), (-2, -6)], ids=["rising", "falling"])
def test_descent_converges(student, reference, rng, line):
    """Reaches the least-squares line, given enough steps."""
    x = rng.permutation(np.linspace(-1, 2, 25))  # 0.1 is stable with 2/n, and quick enough with 1/n
    y = line[0] + line[1] * x + rng.normal(scale=0.5, size=25)
    expected = reference.least_squares_params(x, y)
    assert_close(student.gradient_descent(x, y, 0.1, 400), expected, rtol=1e-3)


@pytest.mark.question("gradient_descent", points=2)
@pytest.mark.parametrize(("rate", "steps"), [(0.01, 1), (0.004, 5)], ids=["one step", "five steps"])
def test_descent_steps(student, reference, rng, rate, steps):
    """Takes the steps that it is asked for, from (0, 0), with a factor of 2/n or 1/n."""
    x, y = noisy_line(rng, 10, intercept=5, slope=2)
    accepted = [reference.gradient_descent(x, y, rate * factor, steps) for factor in FACTORS]
    actual = student.gradient_descent(x, y, rate, steps)
    assert np.size(actual) == 2, "Return two numbers: (beta_0, beta_1)."
    assert_close(actual, nearest(accepted, actual))


def final_errors(reference, rate):
    """The SSE after 200 steps on the handout's points, with each gradient factor."""
    x, y = reference.x_exact, reference.y_exact
    fits = [reference.gradient_descent(x, y, float(rate) * factor, 200) for factor in FACTORS]
    errors = np.array([reference.sum_squared_errors(x, y, *fit) for fit in fits])
    return np.where(np.isnan(errors), np.inf, errors)


def starting_error(reference):
    return reference.sum_squared_errors(reference.x_exact, reference.y_exact, 0, 0)


@pytest.mark.question("learning_rates", points=1)
def test_slow_rate(student, reference):
    """`slow_rate` lowers the SSE, but leaves it above 50."""
    rate = student.slow_rate
    errors = final_errors(reference, rate)
    assert rate > 0, "A learning rate must be above zero."
    assert errors.min() < starting_error(reference), "This rate does not lower the SSE."
    slow = (errors > 50) & (errors < starting_error(reference))
    assert slow.any(), "This rate brings the SSE below 50."


@pytest.mark.question("learning_rates", points=1)
def test_good_rate(student, reference):
    """`good_rate` brings the SSE below 0.01."""
    errors = final_errors(reference, student.good_rate)
    assert errors.min() < starting_error(reference), "This rate does not lower the SSE."
    assert errors.min() < 0.01, "This rate lowers the SSE, but not below 0.01."


@pytest.mark.question("learning_rates", points=1)
def test_diverging_rate(student, reference):
    """`diverging_rate` raises the SSE."""
    rate = student.diverging_rate
    errors = final_errors(reference, rate)
    assert rate > 0, "A learning rate must be above zero."
    assert errors.max() > starting_error(reference), "This rate does not raise the SSE."
