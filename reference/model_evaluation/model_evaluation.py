# %% [raw]
# # ASSIGNMENT CONFIG
# files: [../data/penguins.csv]
# export_cell: false
# show_question_points: true
# tests:
#   ok_format: false

# %% [markdown]
# # Model evaluation
#
# A model's error on the rows that it was fitted to is too hopeful: it has seen the answers. To
# learn how it will do on new data, set some rows aside before fitting and measure it on those. Here
# you will build the tools for that, and use them to see why a more flexible model is not always a
# better one.
#
# Replace each `...` with your code, and run the check below it. The checks catch slips; your grade
# comes from further tests on other data. Functions should `return` their answers, use their
# arguments rather than the notebook's variables, and leave those arguments unchanged. Do not round
# your results. You may add cells and imports, print, and call your own earlier functions. Submit
# this notebook, under any name.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import train_test_split

# %% [raw]
# # BEGIN QUESTION
# name: manual_split
# points: 0

# %% [markdown]
# ## 1. Splitting by hand
#
# Data often comes sorted, so its last rows are not a fair sample of it. That is why a split
# shuffles first. A seed makes the shuffle repeatable, so that others can check your result.
#
# Write `manual_split` **without scikit-learn's splitters** (`train_test_split`, `ShuffleSplit`,
# `KFold` and their kin). `X` is a 2-D array with a row for each observation, and `y` is a 1-D array
# with a target for each row.
#
# - Shuffle the rows, keeping each with its target. One way to get shuffled row numbers is
#   `np.random.default_rng(seed).permutation(n)`.
# - Put the share `test_size` of them in the test set and the rest in the training set. If that is
#   not a whole number of rows, round it up or down.
# - `random_state` is the seed. The same seed must give the same split, and different seeds
#   different splits. 0 is a seed like any other, and `None` means a fresh shuffle each time.
# - Leave `X` and `y` unchanged.
# - Return `X_train, X_test, y_train, y_test`, in that order.

# %% [raw]
# # BEGIN SOLUTION


# %%
def manual_split(
    X: np.ndarray, y: np.ndarray, test_size: float = 0.2, random_state: int | None = None
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Return X_train, X_test, y_train, y_test."""
    # BEGIN SOLUTION
    order = np.random.default_rng(random_state).permutation(len(X))
    test, train = np.split(order, [round(test_size * len(X))])
    return X[train], X[test], y[train], y[test]
    # END SOLUTION


# %% [raw]
# # END SOLUTION

# %% [raw]
# # BEGIN TESTS


# %%
def test_ten_rows(np, manual_split):
    X, y = np.arange(20).reshape(10, 2), np.arange(10)
    parts = manual_split(X, y, test_size=0.3, random_state=1)
    assert parts is not None, "The function should return its answer."
    X_train, X_test, y_train, y_test = map(np.asarray, parts)
    assert abs(len(X_test) - 3) <= 1, "Three of ten rows, give or take one, belong in X_test."
    assert sorted([*y_train, *y_test]) == list(y), "Each row belongs in exactly one of the sets."
    assert list(X_train[:, 0]) == list(2 * y_train), "Each row should keep its own target."
    again = [list(manual_split(X, y, test_size=0.3, random_state=seed)[3]) for seed in range(6)]
    assert again[1] == list(y_test), "The same seed should give the same split."
    assert any(other != again[0] for other in again), "Different seeds should shuffle differently."


# %% [raw]
# # END TESTS

# %% [raw]
# # END QUESTION

# %% [markdown]
# ## 2. Three measures of error
#
# Each of the next three functions takes two 1-D arrays of length $n$: the true values $y_i$, then
# the predictions $\hat y_i$. Write them **without** scikit-learn's `r2_score`,
# `mean_absolute_error`, `mean_squared_error` and `root_mean_squared_error`.

# %% [raw]
# # BEGIN QUESTION
# name: r_squared
# points: 0

# %% [markdown]
# ### R-squared
#
# $R^2$ compares a model with always guessing $\bar y$, the mean of the true values:
#
# $$R^2 = 1 - \frac{\sum_i (y_i - \hat y_i)^2}{\sum_i (y_i - \bar y)^2}.$$
#
# It is 1 for perfect predictions and 0 for ones no better than that guess. On new data a model can
# do worse than the guess, and then $R^2$ is negative. Write `r_squared`.

# %% [raw]
# # BEGIN SOLUTION


# %%
def r_squared(y_true: np.ndarray, y_pred: np.ndarray) -> float:
    """Return the R-squared of the predictions."""
    # BEGIN SOLUTION
    return 1 - ((y_true - y_pred) ** 2).sum() / ((y_true - y_true.mean()) ** 2).sum()
    # END SOLUTION


# %% [raw]
# # END SOLUTION

# %% [raw]
# # BEGIN TESTS


# %%
def test_r_squared(np, r_squared):
    score = r_squared(np.array([1.0, 3.0, 5.0]), np.array([2.0, 3.0, 6.0]))
    assert score is not None, "The function should return its answer."
    assert np.isclose(score, 0.75), f"[1, 3, 5] predicted as [2, 3, 6] gives 0.75, not {score}."


# %% [raw]
# # END TESTS

# %% [raw]
# # END QUESTION

# %% [raw]
# # BEGIN QUESTION
# name: mae
# points: 0

# %% [markdown]
# ### Mean absolute error
#
# $R^2$ has no units. The *mean absolute error* says how far off a prediction is on average, in the
# units of $y$:
#
# $$\text{MAE} = \frac{1}{n} \sum_i |y_i - \hat y_i|.$$
#
# Write `mae`.

# %% [raw]
# # BEGIN SOLUTION


# %%
def mae(y_true: np.ndarray, y_pred: np.ndarray) -> float:
    """Return the mean absolute error of the predictions."""
    # BEGIN SOLUTION
    return np.abs(y_true - y_pred).mean()
    # END SOLUTION


# %% [raw]
# # END SOLUTION

# %% [raw]
# # BEGIN TESTS


# %%
def test_mae(np, mae):
    error = mae(np.array([2.0, 3.0]), np.array([1.0, 10.0]))
    assert error is not None, "The function should return its answer."
    assert np.isclose(error, 4), f"Errors of 1 and -7 should give 4, not {error}."


# %% [raw]
# # END TESTS

# %% [raw]
# # END QUESTION

# %% [raw]
# # BEGIN QUESTION
# name: rmse
# points: 0

# %% [markdown]
# ### Root mean squared error
#
# The *root mean squared error* is in the units of $y$ too, but gives large misses more weight, so
# it is never below the MAE:
#
# $$\text{RMSE} = \sqrt{\frac{1}{n} \sum_i (y_i - \hat y_i)^2}.$$
#
# Write `rmse`.

# %% [raw]
# # BEGIN SOLUTION


# %%
def rmse(y_true: np.ndarray, y_pred: np.ndarray) -> float:
    """Return the root mean squared error of the predictions."""
    # BEGIN SOLUTION
    return np.sqrt(((y_true - y_pred) ** 2).mean())
    # END SOLUTION


# %% [raw]
# # END SOLUTION

# %% [raw]
# # BEGIN TESTS


# %%
def test_rmse(np, rmse):
    error = rmse(np.array([2.0, 3.0]), np.array([1.0, 10.0]))
    assert error is not None, "The function should return its answer."
    assert np.isclose(error, 5), f"Errors of 1 and -7 should give 5, not {error}."


# %% [raw]
# # END TESTS

# %% [raw]
# # END QUESTION

# %% [markdown]
# ## 3. Weighing penguins
#
# The Palmer penguins data describes penguins of three species in Antarctica. It was collected by
# Dr. Kristen Gorman and the Palmer Station Long Term Ecological Research Program, published by
# Allison Horst, Alison Hill and Kristen Gorman, and is in the public domain (CC0). We sort it by
# species and drop incomplete rows, which leaves 333.

# %%
penguins = pd.read_csv("../data/penguins.csv")
penguins = penguins.sort_values("species", kind="stable").dropna().reset_index(drop=True)
penguins.head()

# %% [raw]
# # BEGIN QUESTION
# name: penguin_fit
# points: 0

# %% [markdown]
# How well does the length of a flipper predict a penguin's mass?
#
# 1. Take `flipper_length_mm` as the only predictor and `body_mass_g` as the target. scikit-learn
#    wants the predictors as a table, even of one column: `penguins[["flipper_length_mm"]]`.
# 2. Split them with scikit-learn's `train_test_split`, with 20% of the rows for testing and
#    `random_state=42`. Call the parts `X_train`, `X_test`, `y_train` and `y_test`.
# 3. Set `model` to a `LinearRegression` that is fitted to the training rows.
# 4. Set `test_r2` to its $R^2$ on the test rows, from `model.score`.

# %% [raw]
# # BEGIN SOLUTION

# %%
# BEGIN SOLUTION
X_train, X_test, y_train, y_test = train_test_split(
    penguins[["flipper_length_mm"]], penguins["body_mass_g"], test_size=0.2, random_state=42
)
# END SOLUTION
model = LinearRegression().fit(X_train, y_train)  # SOLUTION
test_r2 = model.score(X_test, y_test)  # SOLUTION

# %% [raw]
# # END SOLUTION

# %% [raw]
# # BEGIN TESTS


# %%
def test_penguin_fit(X_train, X_test, y_test, model, test_r2):
    assert hasattr(model, "coef_"), "`model` should be a fitted LinearRegression."
    assert X_train is not None, "Call the parts X_train, X_test, y_train and y_test."
    assert (len(X_train), len(X_test)) == (266, 67), "There should be 266 and 67 rows."
    assert test_r2 is not ..., "Set `test_r2`."
    assert abs(test_r2 - model.score(X_test, y_test)) < 1e-6, "Score the model on the test rows."
    assert 0.7 < test_r2 < 0.9, f"`test_r2` should be between 0.7 and 0.9, not {test_r2}."


# %% [raw]
# # END TESTS

# %% [raw]
# # END QUESTION

# %% [markdown]
# Your own `r_squared` should agree with `test_r2`. The MAE and RMSE are in grams.

# %%
if model is not ...:
    actual, predicted = np.ravel(y_test), np.ravel(model.predict(X_test))
    print("R-squared:", r_squared(actual, predicted), "and from scikit-learn:", test_r2)
    print("MAE:", mae(actual, predicted), "RMSE:", rmse(actual, predicted))

    plt.scatter(X_train, y_train, color="lightgrey", label="training")
    plt.scatter(X_test, y_test, label="test")
    plt.plot(np.ravel(X_test), predicted, color="black")
    plt.xlabel("flipper length (mm)")
    plt.ylabel("body mass (g)")
    plt.legend()
    plt.show()

# %% [markdown]
# ## 4. Underfitting and overfitting
#
# A polynomial of degree $d$, $\hat y = \beta_0 + \beta_1 x + \dots + \beta_d x^d$, is still a
# linear model: its predictors are the powers of $x$. `np.polyfit(x, y, d)` finds its coefficients
# by least squares, and `np.polyval(coefficients, x)` predicts with them.
#
# Here are three polynomials, fitted to 12 simulated points around a known curve. Another 200
# points from the same curve, `x_new` and `y_new`, will be the test set.


# %%
def true_curve(x: np.ndarray) -> np.ndarray:
    return np.sin(np.pi * x)


def draw_sample(size: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Evenly spaced points on the true curve, with noise of standard deviation 0.3."""
    x = np.linspace(-1, 1, size)
    return x, true_curve(x) + np.random.default_rng(seed).normal(scale=0.3, size=size)


degrees = [1, 6, 9]
x_small, y_small = draw_sample(12, seed=9)
x_new, y_new = draw_sample(200, seed=100)

plt.scatter(x_small, y_small, color="black")
plt.plot(x_new, true_curve(x_new), "k:", label="true curve")
for degree in degrees:
    plt.plot(
        x_new, np.polyval(np.polyfit(x_small, y_small, degree), x_new), label=f"degree {degree}"
    )
plt.xlabel("x")
plt.ylabel("y")
plt.legend()
plt.show()

# %% [raw]
# # BEGIN QUESTION
# name: polynomial_errors
# points: 0

# %% [markdown]
# Write `polynomial_errors`. Its four arrays are 1-D. It fits one polynomial of the given degree to
# the training points, and returns that polynomial's RMSE on the **training points first**, then its
# RMSE on the test points. Use your `rmse`.

# %% [raw]
# # BEGIN SOLUTION


# %%
def polynomial_errors(
    x_train: np.ndarray, y_train: np.ndarray, x_test: np.ndarray, y_test: np.ndarray, degree: int
) -> tuple[float, float]:
    """Return (training RMSE, test RMSE) of a polynomial fitted to the training points."""
    # BEGIN SOLUTION
    fitted = np.poly1d(np.polyfit(x_train, y_train, degree))
    return rmse(y_train, fitted(x_train)), rmse(y_test, fitted(x_test))
    # END SOLUTION


# %% [raw]
# # END SOLUTION

# %% [raw]
# # BEGIN TESTS


# %%
def test_parabola(np, polynomial_errors):
    x = np.array([-1.0, 0.0, 1.0, 2.0])
    errors = polynomial_errors(x, x**2, x, x**2 + 3, 2)
    assert errors is not None, "The function should return its answer."
    assert np.allclose(errors, (0, 3), atol=1e-6), (
        f"An exact fit, with test points 3 above it, should give (0, 3), not {errors}."
    )


# %% [raw]
# # END TESTS

# %% [raw]
# # END QUESTION

# %%
for degree in degrees:
    if (errors := polynomial_errors(x_small, y_small, x_new, y_new, degree)) is not None:
        print(f"degree {degree}: training RMSE {errors[0]:.3f}, test RMSE {errors[1]:.3f}")

# %% [raw]
# # BEGIN QUESTION
# name: bias_variance
# points: 0

# %% [markdown]
# ## 5. Bias and variance
#
# Another sample would have given another fit. Suppose that we draw $m$ training sets and fit a
# polynomial $\hat f_j$ to each. At a point $x$, call their average prediction $\bar f(x)$ and the
# true curve $f(x)$. Two things keep a fit from the truth:
#
# $$\text{bias}^2(x) = \big(\bar f(x) - f(x)\big)^2, \qquad
# \text{variance}(x) = \frac{1}{m} \sum_j \big(\hat f_j(x) - \bar f(x)\big)^2.$$
#
# *Bias* is how far off the fits are on average, and *variance* is how much they differ from each
# other. The expected squared error on a new point is their sum, plus the variance of the noise,
# which no model can remove.
#
# Write `bias_variance`. `training_sets` is a list of `(x, y)` pairs of 1-D arrays, and `y_true`
# holds the true curve's value, without noise, at each point of `x_test`. Fit a polynomial of this
# `degree` to each training set. Work out both quantities at each point of `x_test`, average each
# over those points, and return `(bias_squared, variance)`. Divide by $m$, not by $m - 1$.

# %% [raw]
# # BEGIN SOLUTION


# %%
def bias_variance(
    training_sets: list[tuple[np.ndarray, np.ndarray]],
    x_test: np.ndarray,
    y_true: np.ndarray,
    degree: int,
) -> tuple[float, float]:
    """Return (bias_squared, variance) of polynomials of this degree, averaged over x_test."""
    # BEGIN SOLUTION
    fits = np.array([np.polyval(np.polyfit(x, y, degree), x_test) for x, y in training_sets])
    return ((fits.mean(axis=0) - y_true) ** 2).mean(), fits.var(axis=0).mean()
    # END SOLUTION


# %% [raw]
# # END SOLUTION

# %% [raw]
# # BEGIN TESTS


# %%
def test_two_lines(np, bias_variance):
    x = np.array([0.0, 1.0, 2.0])
    result = bias_variance([(x, x + 1), (x, x + 5)], x, x, 1)
    assert result is not None, "The function should return its answer."
    assert np.allclose(result, (9, 4)), (
        f"Lines 1 and 5 above the truth should give (9, 4), not {result}."
    )
    crossing = bias_variance([(x, 2 * x - 1), (x, 2 * x - 1)], x, x, 1)
    assert np.allclose(crossing, (2 / 3, 0)), "Square the bias at each point, and then average."


# %% [raw]
# # END TESTS

# %% [raw]
# # END QUESTION

# %%
training_sets = [draw_sample(12, seed) for seed in range(50)]
for degree in degrees:
    if (parts := bias_variance(training_sets, x_new, true_curve(x_new), degree)) is not None:
        print(f"degree {degree}: squared bias {parts[0]:.4f}, variance {parts[1]:.4f}")

# %% [raw]
# # BEGIN QUESTION
# name: trade_off
# manual: true
# points: 4

# %% [markdown]
# ## 6. The trade-off (marked by hand)
#
# In a short paragraph, using your numbers from parts 4 and 5: which of the three degrees would you
# choose, and why is training error no guide? Explain what goes wrong with each of the other two in
# terms of bias and variance. What would change with ten times as many training points?
#
# In practice the degree is chosen on a separate *validation* set, so that the test set stays fair.

# %% [raw]
# # BEGIN SOLUTION

# %% [markdown]
# I would choose degree 6, which has the lowest test error. Training error can only fall as the
# degree rises, since each polynomial includes the simpler ones, so it favours degree 9 even when
# the extra terms only fit noise. Degree 1 underfits: a line cannot follow the curve, so its squared
# bias is large and both errors are high. Degree 9 overfits: its bias is near zero, but ten
# coefficients fitted to twelve points swing with the noise, so its variance is the largest. More
# points would shrink the variance, bringing degree 9 close to degree 6, but would leave the line's
# bias much as it is.
#
# *Marking: one point each for the choice by test error, the bias of degree 1, the variance of
# degree 9, and the effect of more data.*

# %% [raw]
# # END SOLUTION

# %% [raw]
# # END QUESTION
