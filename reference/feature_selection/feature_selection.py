# %% [raw]
# # ASSIGNMENT CONFIG
# export_cell: false
# tests:
#   ok_format: false

# %% [markdown]
# # Feature selection
#
# A coefficient's *p-value* is the chance of an estimate at least that far from zero if the true
# coefficient were zero. A predictor with a high p-value adds little to what the others explain.
#
# Replace each `...` with your code, and run the check below it. The checks catch slips; your grade
# comes from further tests on other data. Submit this notebook, under any name.

# %%
import numpy as np
import pandas as pd
import statsmodels.api as sm

# %% [markdown]
# statsmodels gives p-values. It fits an intercept only if you add a constant column. Here the
# price depends on size and age, and not on the house number.

# %%
generator = np.random.default_rng(1)
houses = pd.DataFrame(generator.normal(size=(60, 3)), columns=["size", "age", "number"])
price = 10 + 3 * houses["size"] - 2 * houses["age"] + generator.normal(size=60)

print(sm.OLS(price, sm.add_constant(houses)).fit().pvalues.round(3))

# %% [raw]
# # BEGIN QUESTION
# name: backward_elimination
# points: 0

# %% [markdown]
# ## Backward elimination
#
# Write `backward_elimination`. `X` is a DataFrame of predictors with no constant column, and `y` is
# a Series.
#
# 1. Fit a model with an intercept and every predictor that is left.
# 2. If the highest p-value among the predictors is above `significance_level`, drop that **one**
#    predictor and go back to step 1. Dropping one changes the others' p-values.
# 3. Return the names of the columns that are left, in any order. There may be none.
#
# The **intercept always stays** in the model, whatever its p-value, and is not among the names that
# you return. Leave `X` and `y` unchanged.

# %% [raw]
# # BEGIN SOLUTION


# %%
def backward_elimination(
    X: pd.DataFrame, y: pd.Series, significance_level: float = 0.05
) -> list[str]:
    """Return the names of the predictors that survive."""
    # BEGIN SOLUTION
    kept = list(X.columns)
    while kept:
        p_values = sm.OLS(y, sm.add_constant(X[kept])).fit().pvalues[kept]
        if p_values.max() <= significance_level:
            break
        kept.remove(p_values.idxmax())
    return kept
    # END SOLUTION


# %% [raw]
# # END SOLUTION

# %% [raw]
# # BEGIN TESTS


# %%
def test_houses(backward_elimination, houses, price):
    kept = backward_elimination(houses.copy(), price)
    assert kept is not None, "The function should return its answer."
    assert sorted(kept) == ["age", "size"], f"Size and age should be kept, not {kept}."


# %% [raw]
# # END TESTS

# %% [raw]
# # END QUESTION
