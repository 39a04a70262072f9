# %% [raw]
# # ASSIGNMENT CONFIG
# export_cell: false
# tests:
#   ok_format: false

# %% [markdown]
# # Least squares
#
# A simple linear model predicts $y$ from one variable $x$ with a straight line,
# $\hat y = \beta_0 + \beta_1 x$. Of all lines, *least squares* picks the one whose errors
# $y_i - \hat y_i$ have the smallest sum of squares.
#
# Replace each `...` with your code, and run the check below it. The checks catch slips; your grade
# comes from further tests on other data. Submit this notebook, under any name.

# %%
import matplotlib.pyplot as plt
import numpy as np

# %% [raw]
# # BEGIN QUESTION
# name: least_squares_params
# points: 0

# %% [markdown]
# ## The best line
#
# Setting the derivatives of the sum of squares to zero gives
#
# $$\beta_1 = \frac{\sum_i (x_i - \bar x)(y_i - \bar y)}{\sum_i (x_i - \bar x)^2},
# \qquad \beta_0 = \bar y - \beta_1 \bar x,$$
#
# where $\bar x$ and $\bar y$ are the means.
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

# %% [markdown]
# Once the check passes, see your line among some noisy points. Their true line is $y = 3 + 0.5x$.

# %%
generator = np.random.default_rng(1)
x = generator.uniform(0, 10, size=40)
y = 3 + 0.5 * x + generator.normal(size=40)

plt.scatter(x, y)
if (line := least_squares_params(x, y)) is not None:
    plt.plot(x, line[0] + line[1] * x, color="black")
plt.xlabel("x")
plt.ylabel("y")
plt.show()
