# %% [raw]
# # ASSIGNMENT CONFIG
# export_cell: false
# show_question_points: true
# tests:
#   ok_format: false

# %% [markdown]
# # Least squares
#
# A linear model predicts a number as a constant plus a weighted sum of other numbers. Here you will
# use such a model, measure how well it fits, and find the best one in two ways: by a formula, and
# by walking downhill.
#
# Replace each `...` with your code, and run the check below it. The checks catch slips; your grade
# comes from further tests on other data. Functions should `return` their answers, use their
# arguments rather than the notebook's variables, and leave those arguments unchanged. Do not round
# your results. You may add cells and imports, print, and call your own earlier functions. Submit
# this notebook, under any name.

# %%
import matplotlib.pyplot as plt
import numpy as np
from sklearn.linear_model import LinearRegression

# %% [raw]
# # BEGIN QUESTION
# name: predict_price
# points: 0

# %% [markdown]
# ## 1. Predicting with a linear model
#
# Suppose that the price of a house follows from its yearly property tax and its age in years:
#
# $$\text{price} = 80000 + 100 \times \text{tax} - 4000 \times \text{age}.$$
#
# The constant 80000 is the *intercept*. The other two numbers are *coefficients*: each says how far
# the prediction moves when its variable rises by one and the other stays put.
#
# Write `predict_price`. It should work on two numbers, and on two NumPy arrays with an entry for
# each house.

# %% [raw]
# # BEGIN SOLUTION


# %%
def predict_price(tax: float | np.ndarray, age: float | np.ndarray) -> float | np.ndarray:
    """Return the price that the model predicts."""
    # BEGIN SOLUTION
    return 80000 + 100 * tax - 4000 * age
    # END SOLUTION


# %% [raw]
# # END SOLUTION

# %% [raw]
# # BEGIN TESTS


# %%
def test_one_house(predict_price):
    price = predict_price(20000, 60)
    assert price is not None, "The function should return its answer."
    assert abs(price - 1_840_000) < 0.01, f"Tax 20000 and age 60 should give 1840000, not {price}."


# %% [raw]
# # END TESTS

# %% [raw]
# # END QUESTION

# %% [markdown]
# Where do such coefficients come from? From here on there is one predictor $x$, so the model is a
# straight line, $\hat y = \beta_0 + \beta_1 x$. These simulated points lie around the line
# $y = 3 + 2x$. Your job is to recover it from the points alone.

# %%
generator = np.random.default_rng(1)
x = generator.uniform(0, 4, size=40)
y = 3 + 2 * x + generator.normal(size=40)

plt.scatter(x, y)
plt.xlabel("x")
plt.ylabel("y")
plt.show()

# %% [raw]
# # BEGIN QUESTION
# name: correlation
# points: 0

# %% [markdown]
# ## 2. Correlation
#
# Before fitting a line, ask whether a line suits the data. The *correlation coefficient* is
#
# $$r = \frac{\sum_i (x_i - \bar x)(y_i - \bar y)}
# {\sqrt{\sum_i (x_i - \bar x)^2 \, \sum_i (y_i - \bar y)^2}},$$
#
# where $\bar x$ and $\bar y$ are the means. It is 1 for points on a rising line, -1 for points on a
# falling one, and near 0 when no line helps, even if a curve would.
#
# Write `correlation` for two 1-D arrays of the same length, **without** `np.corrcoef`, SciPy's
# `pearsonr` or pandas' `corr`.

# %% [raw]
# # BEGIN SOLUTION


# %%
def correlation(x: np.ndarray, y: np.ndarray) -> float:
    """Return the correlation coefficient of x and y."""
    # BEGIN SOLUTION
    dx, dy = x - x.mean(), y - y.mean()
    return (dx * dy).sum() / np.sqrt((dx**2).sum() * (dy**2).sum())
    # END SOLUTION


# %% [raw]
# # END SOLUTION

# %% [raw]
# # BEGIN TESTS


# %%
def test_four_points(np, correlation):
    r = correlation(np.array([1.0, 2.0, 3.0, 4.0]), np.array([1.0, 3.0, 2.0, 4.0]))
    assert r is not None, "The function should return its answer."
    assert np.isclose(r, 0.8), f"[1, 2, 3, 4] and [1, 3, 2, 4] should give 0.8, not {r}."


# %% [raw]
# # END TESTS

# %% [raw]
# # END QUESTION

# %% [raw]
# # BEGIN QUESTION
# name: sum_squared_errors
# points: 0

# %% [markdown]
# ## 3. How wrong is a line?
#
# A line misses each point by an *error*, $y_i - \hat y_i$. Squaring the errors stops those above
# and below the line from cancelling, and makes one large miss count for more than several small
# ones:
#
# $$\text{SSE} = \sum_i \big(y_i - (\beta_0 + \beta_1 x_i)\big)^2.$$
#
# Write `sum_squared_errors` for two 1-D arrays and a line's intercept and slope.

# %% [raw]
# # BEGIN SOLUTION


# %%
def sum_squared_errors(x: np.ndarray, y: np.ndarray, beta_0: float, beta_1: float) -> float:
    """Return the sum of squared errors of the line beta_0 + beta_1 * x."""
    # BEGIN SOLUTION
    return ((y - (beta_0 + beta_1 * x)) ** 2).sum()
    # END SOLUTION


# %% [raw]
# # END SOLUTION

# %% [raw]
# # BEGIN TESTS


# %%
def test_three_errors(np, sum_squared_errors):
    total = sum_squared_errors(np.array([0.0, 1.0, 2.0]), np.array([2.0, 1.0, 5.0]), 1, 2)
    assert total is not None, "The function should return its answer."
    assert np.isclose(total, 5), f"Errors of 1, -2 and 0 should give 5, not {total}."


# %% [raw]
# # END TESTS

# %% [raw]
# # END QUESTION

# %% [raw]
# # BEGIN QUESTION
# name: least_squares_params
# points: 0

# %% [markdown]
# ## 4. The best line
#
# Of all lines, *least squares* picks the one with the smallest SSE. Setting the derivatives of the
# SSE to zero gives
#
# $$\beta_1 = \frac{\sum_i (x_i - \bar x)(y_i - \bar y)}{\sum_i (x_i - \bar x)^2},
# \qquad \beta_0 = \bar y - \beta_1 \bar x.$$
#
# The second formula says that the line passes through the point of means, $(\bar x, \bar y)$.
#
# Write `least_squares_params`. It takes two 1-D arrays of the same length, leaves them unchanged,
# and returns `(beta_0, beta_1)`: the **intercept first**, then the slope.

# %% [raw]
# # BEGIN SOLUTION


# %%
def least_squares_params(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """Return (beta_0, beta_1), the intercept and slope of the least-squares line."""
    # BEGIN SOLUTION
    dx, dy = x - x.mean(), y - y.mean()
    beta_1 = (dx * dy).sum() / (dx**2).sum()
    return y.mean() - beta_1 * x.mean(), beta_1
    # END SOLUTION


# %% [raw]
# # END SOLUTION

# %% [raw]
# # BEGIN TESTS


# %%
def test_exact_line(np, least_squares_params):
    x = np.array([0.0, 1.0, 2.0, 3.0])
    result = least_squares_params(x, 5 + 2 * x)
    assert result is not None, "The function should return its answer."
    assert np.allclose(np.ravel(result), (5, 2)), f"y = 5 + 2x should give (5, 2), not {result}."


# %% [raw]
# # END TESTS

# %% [raw]
# # END QUESTION

# %% [raw]
# # BEGIN QUESTION
# name: fit_sklearn
# points: 0

# %% [markdown]
# ## 5. A second opinion
#
# scikit-learn fits the same line with `LinearRegression().fit(X, y)`. It expects `X` to be 2-D,
# with a row for each observation and a column for each predictor, even when there is only one:
# `x.reshape(-1, 1)` makes such a column.
#
# Write `fit_sklearn`. It takes two 1-D arrays and returns the **fitted model**.

# %% [raw]
# # BEGIN SOLUTION


# %%
def fit_sklearn(x: np.ndarray, y: np.ndarray) -> LinearRegression:
    """Return a LinearRegression that is fitted to predict y from x."""
    # BEGIN SOLUTION
    return LinearRegression().fit(x.reshape(-1, 1), y)
    # END SOLUTION


# %% [raw]
# # END SOLUTION

# %% [raw]
# # BEGIN TESTS


# %%
def test_fitted_model(np, fit_sklearn):
    x = np.array([0.0, 1.0, 2.0, 3.0])
    model = fit_sklearn(x, 5 + 2 * x)
    assert model is not None, "The function should return its answer."
    assert hasattr(model, "coef_"), "Return the model itself, after calling its `fit`."
    assert np.allclose(model.coef_, 2), f"The slope of y = 5 + 2x is 2, not {model.coef_}."


# %% [raw]
# # END TESTS

# %% [raw]
# # END QUESTION

# %% [markdown]
# Your formula and scikit-learn should agree, and be near the true intercept 3 and slope 2.

# %%
if (model := fit_sklearn(x, y)) is not None:
    print("correlation: ", correlation(x, y))
    print("your formula:", np.ravel(least_squares_params(x, y)))
    print("scikit-learn:", np.append(model.intercept_, model.coef_))

# %% [raw]
# # BEGIN QUESTION
# name: plot_fit
# points: 0

# %% [markdown]
# ## 6. Look at the fit
#
# Very different data can give the same line, so always look. Write `plot_fit`:
#
# - Start a new figure with `fig, ax = plt.subplots()`.
# - Draw the points as a scatter plot, with `x` across and `y` up.
# - Draw their least-squares line, using your `least_squares_params`.
# - Label both axes, with any words.
# - Return the Axes, `ax`.

# %% [raw]
# # BEGIN SOLUTION


# %%
def plot_fit(x: np.ndarray, y: np.ndarray) -> plt.Axes:
    """Draw the points and their least-squares line, and return the Axes."""
    # BEGIN SOLUTION
    beta_0, beta_1 = least_squares_params(x, y)
    ends = np.array([x.min(), x.max()])
    _, ax = plt.subplots()
    ax.scatter(x, y)
    ax.plot(ends, beta_0 + beta_1 * ends, color="black")
    ax.set(xlabel="x", ylabel="y")
    return ax
    # END SOLUTION


# %% [raw]
# # END SOLUTION

# %% [raw]
# # BEGIN TESTS


# %%
def test_labelled_axes(np, plt, plot_fit):
    ax = plot_fit(np.array([0.0, 1.0, 2.0]), np.array([1.0, 4.0, 5.0]))
    plt.close("all")
    assert ax is not None, "The function should return its answer."
    assert isinstance(ax, plt.Axes), "Return the Axes: the `ax` of `fig, ax = plt.subplots()`."
    assert len(ax.lines) + len(ax.collections) >= 2, "The Axes should hold points and a line."
    assert ax.get_xlabel(), "Label the x-axis."
    assert ax.get_ylabel(), "Label the y-axis."


# %% [raw]
# # END TESTS

# %% [raw]
# # END QUESTION

# %%
plot_fit(x, y)
plt.show()

# %% [raw]
# # BEGIN QUESTION
# name: gradient_descent
# points: 0

# %% [markdown]
# ## 7. Gradient descent
#
# Most models have no formula for their best parameters. *Gradient descent* starts with a guess and
# keeps taking small steps downhill on the mean squared error. With $n$ points and
# $\hat y_i = \beta_0 + \beta_1 x_i$, the gradient, which points uphill, is
#
# $$g_0 = \frac{2}{n} \sum_i (\hat y_i - y_i), \qquad
# g_1 = \frac{2}{n} \sum_i (\hat y_i - y_i) \, x_i,$$
#
# and one step, with the *learning rate* $\alpha$, is
#
# $$\beta_0 \leftarrow \beta_0 - \alpha g_0, \qquad \beta_1 \leftarrow \beta_1 - \alpha g_1.$$
#
# Some books halve the error and so write $1/n$ for $2/n$. Either is accepted, if you use it in both
# $g_0$ and $g_1$.
#
# Write `gradient_descent` for two 1-D arrays:
#
# - Start from $\beta_0 = \beta_1 = 0$, and take exactly `iterations` steps.
# - In each step, work out both gradients before you change either parameter.
# - Use `x` and `y` as they are, without rescaling.
# - Return `(beta_0, beta_1)`.

# %% [raw]
# # BEGIN SOLUTION


# %%
def gradient_descent(
    x: np.ndarray, y: np.ndarray, learning_rate: float, iterations: int
) -> tuple[float, float]:
    """Return (beta_0, beta_1) after that many steps from (0, 0)."""
    # BEGIN SOLUTION
    beta_0 = beta_1 = 0.0
    for _ in range(iterations):
        errors = beta_0 + beta_1 * x - y
        beta_0 -= learning_rate * 2 * errors.mean()
        beta_1 -= learning_rate * 2 * (errors * x).mean()
    return beta_0, beta_1
    # END SOLUTION


# %% [raw]
# # END SOLUTION

# %% [raw]
# # BEGIN TESTS


# %%
def test_steps(np, gradient_descent):
    x = np.array([0.0, 1.0, 2.0])
    first = gradient_descent(x, 1 + 3 * x, 0.1, 1)
    assert first is not None, "The function should return its answer."
    assert any(np.allclose(np.ravel(first), step) for step in [(0.8, 1.2), (0.4, 0.6)]), (
        "On x = [0, 1, 2] and y = [1, 4, 7], one step at rate 0.1 should give (0.8, 1.2), "
        f"or (0.4, 0.6) with 1/n, not {np.ravel(first)}."
    )
    last = gradient_descent(x, 1 + 3 * x, 0.1, 1000)
    assert np.allclose(np.ravel(last), (1, 3), atol=0.01), f"It should reach (1, 3), not {last}."


# %% [raw]
# # END TESTS

# %% [raw]
# # END QUESTION

# %% [markdown]
# ## 8. Choosing the learning rate
#
# With too small a rate, each step helps but the steps run out before the bottom is reached. With
# too large a rate, each step jumps over the bottom and lands higher up the other side, so the error
# grows without limit.
#
# The points below lie exactly on a line, so the best SSE is 0. At the start, with both parameters
# at zero, it is 285. Try other `rates` here, from 0.00001 to 1, and watch what happens. Warnings
# about overflow mean that a rate is far too large.

# %%
x_exact = np.array([0.0, 1.0, 2.0, 3.0, 4.0])
y_exact = 3 + 2 * x_exact
rates = [0.003, 0.01]

steps = [0, 10, 25, 50, 100, 200]
for rate in rates:
    fits = [gradient_descent(x_exact, y_exact, rate, count) for count in steps]
    if fits[-1] is not None:
        sse = [sum_squared_errors(x_exact, y_exact, *fit) for fit in fits]
        plt.semilogy(steps, sse, marker="o", label=f"rate {rate}")
        plt.xlabel("steps")
        plt.ylabel("SSE")
        plt.ylim(1e-6, 1e6)
        plt.legend()
        print(f"rate {rate}: SSE {sse[-1]} after {steps[-1]} steps")
plt.show()

# %% [raw]
# # BEGIN QUESTION
# name: learning_rates
# points: 0

# %% [markdown]
# Give three positive learning rates. After **200 steps** on `x_exact` and `y_exact`:
#
# - `slow_rate` has lowered the SSE, but it is still above 50;
# - `good_rate` has brought the SSE below 0.01;
# - `diverging_rate` has raised the SSE above where it started.
#
# Try each in the cell above: the check below only looks at their order. Rates that do this with
# either 2/n or 1/n are accepted.

# %% [raw]
# # BEGIN SOLUTION

# %%
slow_rate = 0.0001  # SOLUTION
good_rate = 0.1  # SOLUTION
diverging_rate = 0.5  # SOLUTION

# %% [raw]
# # END SOLUTION

# %% [raw]
# # BEGIN TESTS


# %%
def test_rates_in_order(slow_rate, good_rate, diverging_rate):
    assert ... not in (slow_rate, good_rate, diverging_rate), "Replace each `...` with a number."
    assert 0 < slow_rate < good_rate < diverging_rate, "The rates should be positive and rising."


# %% [raw]
# # END TESTS

# %% [raw]
# # END QUESTION
