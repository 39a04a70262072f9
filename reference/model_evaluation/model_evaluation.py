# %% [raw]
# # ASSIGNMENT CONFIG
# export_cell: false
# tests:
#   ok_format: false

# %% [markdown]
# # Model evaluation
#
# A model's error on the rows that it was fitted to is too hopeful: it has seen the answers. To
# learn how it will do on new data, set some rows aside before fitting and measure it on those.
#
# Replace each `...` with your code, and run the check below it. The checks catch slips; your grade
# comes from further tests on other data. Submit this notebook, under any name.

# %%
import numpy as np
from sklearn.linear_model import LinearRegression

# %% [raw]
# # BEGIN QUESTION
# name: manual_split
# points: 0

# %% [markdown]
# ## Splitting by hand
#
# Write `manual_split` **without scikit-learn's splitters**. `X` is a 2-D array with a row for each
# observation, and `y` is a 1-D array with a target for each row.
#
# - Shuffle the rows, keeping each with its target.
# - Put the share `test_size` of them in the test set and the rest in the training set. Round
#   either way.
# - The same `random_state` must give the same split. It is `None` or a whole number, and 0 counts.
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


# %% [raw]
# # END TESTS

# %% [raw]
# # END QUESTION

# %% [markdown]
# Once the check passes, use your split on a model with many useless predictors. Compare its $R^2$
# on the rows that it has seen with its $R^2$ on the rest.

# %%
generator = np.random.default_rng(1)
X = generator.normal(size=(50, 25))
y = 2 * X[:, 0] + generator.normal(size=50)

if (parts := manual_split(X, y, random_state=0)) is not None:
    X_train, X_test, y_train, y_test = parts
    model = LinearRegression().fit(X_train, y_train)
    print(f"training: {model.score(X_train, y_train):.2f}, test: {model.score(X_test, y_test):.2f}")
