# %% [raw]
# # ASSIGNMENT CONFIG
# files: [../data/penguins.csv, simulated_oil.csv]
# export_cell: false
# show_question_points: true
# tests:
#   ok_format: false

# %% [markdown]
# # Feature selection
#
# With several predictors to choose from, which belong in the model? Here you will fit a multiple
# regression, ask which of its predictors earn their place, find those that repeat each other, and
# check that the model's assumptions hold.
#
# Replace each `...` with your code, and run the check below it. The checks catch slips; your grade
# comes from further tests on other data. Functions should `return` their answers, use their
# arguments rather than the notebook's variables, and leave those arguments unchanged. Do not round
# your results. You may add cells and imports, print, and call your own earlier functions. Submit
# this notebook, under any name.
#
# Throughout, `X` is a DataFrame of predictors with no constant column, `y` is a Series with the
# same index, and **every model has an intercept**. You may use any of the libraries below.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy import stats
from sklearn.linear_model import LinearRegression

# %% [markdown]
# The Palmer penguins data describes penguins of three species in Antarctica. It was collected by
# Dr. Kristen Gorman and the Palmer Station Long Term Ecological Research Program, published by
# Allison Horst, Alison Hill and Kristen Gorman, and is in the public domain (CC0). We sort it by
# species and drop incomplete rows, which leaves 333.

# %%
penguins = pd.read_csv("../data/penguins.csv")
penguins = penguins.sort_values("species", kind="stable").dropna().reset_index(drop=True)
mass = penguins["body_mass_g"]
two_predictors = penguins[["flipper_length_mm", "bill_length_mm"]]
three_predictors = penguins[["flipper_length_mm", "bill_length_mm", "bill_depth_mm"]]
three_predictors.head()

# %% [raw]
# # BEGIN QUESTION
# name: fit_multiple
# points: 0

# %% [markdown]
# ## 1. Multiple regression
#
# With $k$ predictors the model is $\hat y = \beta_0 + \beta_1 x_1 + \dots + \beta_k x_k$, and least
# squares still minimises the sum of squared errors. Each coefficient is the change in $\hat y$ for
# one more unit of its predictor *while the others stay put*, so it depends on which others are in
# the model.
#
# Write `fit_multiple`. It returns `(intercept, coefficients)`: a number, and a 1-D array with a
# coefficient for each column of `X`, in the columns' order. `LinearRegression` will do the fitting.

# %% [raw]
# # BEGIN SOLUTION


# %%
def fit_multiple(X: pd.DataFrame, y: pd.Series) -> tuple[float, np.ndarray]:
    """Return (intercept, coefficients) of the least-squares fit."""
    # BEGIN SOLUTION
    model = LinearRegression().fit(X.to_numpy(), y.to_numpy())
    return model.intercept_, model.coef_
    # END SOLUTION


# %% [raw]
# # END SOLUTION

# %% [raw]
# # BEGIN TESTS


# %%
def test_exact_plane(np, pd, fit_multiple):
    X = pd.DataFrame({"a": [0.0, 1.0, 0.0, 2.0], "b": [0.0, 0.0, 1.0, 3.0]})
    fit = fit_multiple(X, 5 + 2 * X["a"] - X["b"])
    assert fit is not None, "The function should return its answer."
    assert len(fit) == 2, "Return two things: the intercept, and an array of coefficients."
    assert np.allclose(np.append(*fit), (5, 2, -1)), f"5 + 2a - b is (5, [2, -1]), not {fit}."


# %% [raw]
# # END TESTS

# %% [raw]
# # END QUESTION

# %% [markdown]
# Fit body mass on flipper length and bill length, and again with bill depth as well. The first
# two coefficients change, though their columns have not.

# %%
for predictors in two_predictors, three_predictors:
    if (fit := fit_multiple(predictors, mass)) is not None:
        print(f"intercept {fit[0]:.2f}")
        print(pd.Series(fit[1], predictors.columns).round(2).to_string(), end="\n\n")

# %% [raw]
# # BEGIN QUESTION
# name: plane
# points: 0

# %% [markdown]
# ## 2. The fitted plane
#
# With two predictors the model is a plane. To draw it, we need its height at each point of a grid.
#
# Write `plane`. `X` has two columns. `grid_1` and `grid_2` are 2-D arrays of one shape, as
# `np.meshgrid` makes them, that hold values of the first and of the second column. Fit the model,
# and return its predictions as an array of that same shape.

# %% [raw]
# # BEGIN SOLUTION


# %%
def plane(X: pd.DataFrame, y: pd.Series, grid_1: np.ndarray, grid_2: np.ndarray) -> np.ndarray:
    """Return the height of the fitted plane at each point of the grid."""
    # BEGIN SOLUTION
    intercept, (slope_1, slope_2) = fit_multiple(X, y)
    return intercept + slope_1 * grid_1 + slope_2 * grid_2
    # END SOLUTION


# %% [raw]
# # END SOLUTION

# %% [raw]
# # BEGIN TESTS


# %%
def test_grid(np, pd, plane):
    X = pd.DataFrame({"a": [0.0, 1.0, 0.0, 2.0], "b": [0.0, 0.0, 1.0, 3.0]})
    a, b = np.meshgrid([0.0, 1.0, 2.0], [0.0, 1.0])
    heights = plane(X, 5 + 2 * X["a"] - X["b"], a, b)
    assert heights is not None, "The function should return its answer."
    assert np.shape(heights) == a.shape, "The result should have the shape of the grid."
    assert np.allclose(heights, 5 + 2 * a - b), "The heights should be those of 5 + 2a - b."


# %% [raw]
# # END TESTS

# %% [raw]
# # END QUESTION

# %%
grid = np.meshgrid(np.linspace(170, 232, 5), np.linspace(32, 60, 5))
if (heights := plane(two_predictors, mass, *grid)) is not None:
    ax = plt.figure().add_subplot(projection="3d")
    ax.scatter(*two_predictors.to_numpy().T, mass, s=8)
    ax.plot_surface(*grid, heights, color="orange", alpha=0.4)
    ax.set(xlabel="flipper length (mm)", ylabel="bill length (mm)", title="Body mass (g)")
    plt.show()

# %% [raw]
# # BEGIN QUESTION
# name: coefficient_p_values
# points: 0

# %% [markdown]
# ## 3. P-values
#
# Even a useless predictor gets a coefficient that is not quite zero. Its *p-value* is the chance of
# an estimate at least that far from zero, on either side, if the true coefficient were zero. A
# predictor with a high p-value adds little to what the others explain.
#
# For $n$ rows and $k$ predictors, let $D$ be `X` with a column of ones in front. Then
#
# $$s^2 = \frac{\sum_i (y_i - \hat y_i)^2}{n - k - 1}, \qquad
# t_j = \frac{\beta_j}{s \sqrt{[(D^\top D)^{-1}]_{jj}}}, \qquad p_j = 2 \, P(T > |t_j|),$$
#
# where $T$ has Student's $t$ distribution with $n - k - 1$ degrees of freedom.
#
# Write `coefficient_p_values`. It returns a Series of p-values, indexed by the names of the columns
# of `X`, **without** an entry for the intercept. Use the formulas, with `stats.t.sf`, or use
# statsmodels: `sm.OLS(y, D).fit()` has `pvalues`, and `sm.add_constant(X)` makes $D$, calling the
# new column `const`.

# %% [raw]
# # BEGIN SOLUTION


# %%
def coefficient_p_values(X: pd.DataFrame, y: pd.Series) -> pd.Series:
    """Return the p-value of each predictor, by name."""
    # BEGIN SOLUTION
    design, target = np.column_stack([np.ones(len(X)), X]), y.to_numpy()
    solver = np.linalg.pinv(design)  # solver @ solver.T is the inverse of design.T @ design
    beta = solver @ target
    freedom = len(X) - len(beta)
    variance = ((target - design @ beta) ** 2).sum() / freedom
    t = beta / np.sqrt(variance * (solver**2).sum(axis=1))
    return pd.Series(2 * stats.t.sf(abs(t[1:]), freedom), X.columns)
    # END SOLUTION


# %% [raw]
# # END SOLUTION

# %% [raw]
# # BEGIN TESTS


# %%
def test_six_rows(np, pd, coefficient_p_values):
    X = pd.DataFrame({"a": [1.0, 2.0, 3.0, 4.0, 5.0, 6.0], "b": [1.0, 0.0, 0.0, 1.0, 1.0, 0.0]})
    p = coefficient_p_values(X, pd.Series([3.0, 5.0, 4.0, 8.0, 7.0, 9.0]))
    assert p is not None, "The function should return its answer."
    assert isinstance(p, pd.Series), "Return a Series."
    assert set(p.index) == {"a", "b"}, "The index should hold the predictors' names, and no more."
    assert np.allclose(p[["a", "b"]], [0.0331, 0.7387], atol=1e-4), (
        f"Expected about [0.0331, 0.7387], not {list(p)}."
    )


# %% [raw]
# # END TESTS

# %% [raw]
# # END QUESTION

# %%
coefficient_p_values(three_predictors, mass)

# %% [markdown]
# ## 4. Choosing predictors
#
# Trying every subset of $k$ predictors takes $2^k$ fits. The next three methods change one
# predictor at a time instead. They need not agree, and the p-values of whatever they pick look
# better than they should, because the same data did the picking.
#
# In these simulated houses the price depends on size and age, and not on the house number.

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
# ### Backward elimination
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
        p_values = coefficient_p_values(X[kept], y)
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
def test_backward(backward_elimination, houses, price):
    kept = backward_elimination(houses.copy(), price)
    assert kept is not None, "The function should return its answer."
    assert sorted(kept) == ["age", "size"], f"Size and age should be kept, not {kept}."
    twins = houses[["size", "age"]].assign(area=houses["size"] + houses["number"] / 100)
    assert len(backward_elimination(twins, price)) == 2, "Drop one predictor, and then fit again."


# %% [raw]
# # END TESTS

# %% [raw]
# # END QUESTION

# %% [raw]
# # BEGIN QUESTION
# name: forward_selection
# points: 0

# %% [markdown]
# ### Forward selection
#
# Write `forward_selection`, which works from the other end. Start with no predictors.
#
# 1. For each predictor that is not yet chosen, fit a model with an intercept, the chosen predictors
#    and that one candidate. Note the candidate's p-value.
# 2. If the lowest of those p-values is below `significance_level`, choose that **one** candidate
#    and go back to step 1. A chosen predictor is never removed.
# 3. Return the chosen names, in any order. There may be none, or all.

# %% [raw]
# # BEGIN SOLUTION


# %%
def forward_selection(X: pd.DataFrame, y: pd.Series, significance_level: float = 0.05) -> list[str]:
    """Return the names of the predictors that are chosen."""
    # BEGIN SOLUTION
    chosen: list[str] = []
    while others := [name for name in X if name not in chosen]:
        entry = {name: coefficient_p_values(X[[*chosen, name]], y)[name] for name in others}
        if min(entry.values()) >= significance_level:
            break
        chosen.append(min(entry, key=entry.get))
    return chosen
    # END SOLUTION


# %% [raw]
# # END SOLUTION

# %% [raw]
# # BEGIN TESTS


# %%
def test_forward(forward_selection, houses, price):
    chosen = forward_selection(houses.copy(), price)
    assert chosen is not None, "The function should return its answer."
    assert sorted(chosen) == ["age", "size"], f"Size and age should be chosen, not {chosen}."
    twins = houses[["size", "age"]].assign(area=houses["size"] + houses["number"] / 100)
    assert len(forward_selection(twins, price)) == 2, "Add one predictor, and then fit again."


# %% [raw]
# # END TESTS

# %% [raw]
# # END QUESTION

# %% [raw]
# # BEGIN QUESTION
# name: bidirectional_elimination
# points: 0

# %% [markdown]
# ### Bidirectional elimination
#
# A predictor that looked best at first can become useless once others have joined it. Write
# `bidirectional_elimination`. Start with no predictors.
#
# 1. Take one step of forward selection: add the best candidate, if its p-value is below
#    `significance_level`. If there is no such candidate, or none is left, stop.
# 2. Run backward elimination on the chosen predictors, at the same level. Those that it drops
#    become candidates again. Go back to step 1.
#
# Return the chosen names, in any order.

# %% [raw]
# # BEGIN SOLUTION


# %%
def bidirectional_elimination(
    X: pd.DataFrame, y: pd.Series, significance_level: float = 0.05
) -> list[str]:
    """Return the names of the predictors that are chosen and stay."""
    # BEGIN SOLUTION
    chosen: list[str] = []
    while others := [name for name in X if name not in chosen]:
        entry = {name: coefficient_p_values(X[[*chosen, name]], y)[name] for name in others}
        if min(entry.values()) >= significance_level:
            break
        chosen.append(min(entry, key=entry.get))
        chosen = list(backward_elimination(X[chosen], y, significance_level))
    return chosen
    # END SOLUTION


# %% [raw]
# # END SOLUTION

# %% [raw]
# # BEGIN TESTS


# %%
def test_bidirectional(bidirectional_elimination, houses, price):
    # A noisy valuation is the best single predictor, but adds nothing to size and age.
    valuation = 3 * houses["size"] - 2 * houses["age"] + houses["number"]
    chosen = bidirectional_elimination(houses[["size", "age"]].assign(valuation=valuation), price)
    assert chosen is not None, "The function should return its answer."
    assert sorted(chosen) == ["age", "size"], (
        f"A noisy `valuation` enters first, but should leave once size and age join. Got {chosen}."
    )


# %% [raw]
# # END TESTS

# %% [raw]
# # END QUESTION

# %% [markdown]
# ## 5. Collinearity
#
# When predictors say nearly the same thing, the model cannot tell which deserves the credit. Its
# predictions may be fine, but its coefficients swing from sample to sample and their p-values rise.
# The *correlation matrix* gives the correlation of each pair of columns.

# %%
three_predictors.corr().round(2)

# %% [raw]
# # BEGIN QUESTION
# name: collinear_pairs
# points: 0

# %% [markdown]
# ### Collinear pairs
#
# Write `collinear_pairs`. It returns a list of `(name, name)` tuples: the pairs of different
# columns whose correlation is above `threshold` **in absolute value**. List each pair once. The
# order does not matter, in the list or within a pair.

# %% [raw]
# # BEGIN SOLUTION


# %%
def collinear_pairs(X: pd.DataFrame, threshold: float = 0.8) -> list[tuple[str, str]]:
    """Return the pairs of columns that are strongly correlated."""
    # BEGIN SOLUTION
    strength = X.corr().abs()
    pairs = [(a, b) for index, a in enumerate(X.columns) for b in X.columns[index + 1 :]]
    return [pair for pair in pairs if strength.loc[pair] > threshold]
    # END SOLUTION


# %% [raw]
# # END SOLUTION

# %% [raw]
# # BEGIN TESTS


# %%
def test_one_pair(pd, collinear_pairs):
    X = pd.DataFrame({"a": [1.0, 2.0, 3.0], "b": [6.0, 4.0, 2.5], "c": [1.0, 5.0, 1.0]})
    pairs = collinear_pairs(X)
    assert pairs is not None, "The function should return its answer."
    assert [sorted(pair) for pair in pairs] == [["a", "b"]], f"Only a and b pair up, not {pairs}."


# %% [raw]
# # END TESTS

# %% [raw]
# # END QUESTION

# %% [raw]
# # BEGIN QUESTION
# name: vif
# points: 0

# %% [markdown]
# ### Variance inflation factors
#
# Pairs can miss a predictor that is nearly the sum of several others. So regress each predictor
# $x_j$ on **all the other predictors**, with an intercept, and take that fit's $R_j^2$. Its
# *variance inflation factor* is
#
# $$\text{VIF}_j = \frac{1}{1 - R_j^2}.$$
#
# It is 1 for a predictor that is uncorrelated with the rest. Above 10 or so, its coefficient is
# hard to trust.
#
# Write `vif`. `X` has at least two columns. Return a Series indexed by their names.

# %% [raw]
# # BEGIN SOLUTION


# %%
def vif(X: pd.DataFrame) -> pd.Series:
    """Return the variance inflation factor of each predictor, by name."""
    # BEGIN SOLUTION
    # The diagonal of the inverse correlation matrix holds 1 / (1 - R²) for every column at once.
    return pd.Series(np.linalg.inv(X.corr()).diagonal(), X.columns)
    # END SOLUTION


# %% [raw]
# # END SOLUTION

# %% [raw]
# # BEGIN TESTS


# %%
def test_two_columns(np, pd, vif):
    factors = vif(pd.DataFrame({"a": [1.0, 2.0, 3.0, 4.0], "b": [1.0, 3.0, 2.0, 4.0]}))
    assert factors is not None, "The function should return its answer."
    assert isinstance(factors, pd.Series), "Return a Series."
    assert set(factors.index) == {"a", "b"}, (
        "The index should hold the columns' names, and no more."
    )
    assert np.allclose(factors, 1 / 0.36), f"R-squared is 0.64, so 2.78 each, not {list(factors)}."


# %% [raw]
# # END TESTS

# %% [raw]
# # END QUESTION

# %% [markdown]
# ## 6. Checking the assumptions
#
# P-values can be trusted only if the relation is linear, and the errors are independent, of even
# spread and roughly normal. We cannot see the errors, but we can see the *residuals*,
# $e_i = y_i - \hat y_i$.

# %% [raw]
# # BEGIN QUESTION
# name: plot_residuals
# points: 0

# %% [markdown]
# ### Linearity
#
# Plotted against the fitted values, residuals should form a level band around zero. A bend means
# that the relation is not linear, and a funnel that the spread is uneven.
#
# Write `plot_residuals`. It fits the model, starts a new figure with `fig, ax = plt.subplots()`,
# and draws a scatter plot with the fitted values $\hat y_i$ across and the residuals $e_i$ up.
# Label both axes, with any words, and return the Axes. A line at zero helps the eye, but is up to
# you.

# %% [raw]
# # BEGIN SOLUTION


# %%
def plot_residuals(X: pd.DataFrame, y: pd.Series) -> plt.Axes:
    """Draw the residuals against the fitted values, and return the Axes."""
    # BEGIN SOLUTION
    intercept, coefficients = fit_multiple(X, y)
    fitted = intercept + X @ coefficients
    _, ax = plt.subplots()
    ax.scatter(fitted, y - fitted, s=12)
    ax.axhline(0, color="black")
    ax.set(xlabel="fitted value", ylabel="residual")
    return ax
    # END SOLUTION


# %% [raw]
# # END SOLUTION

# %% [raw]
# # BEGIN TESTS


# %%
def test_labelled_axes(plt, plot_residuals, houses, price):
    ax = plot_residuals(houses.copy(), price)
    plt.close("all")
    assert ax is not None, "The function should return its answer."
    assert isinstance(ax, plt.Axes), "Return the Axes: the `ax` of `fig, ax = plt.subplots()`."
    assert ax.has_data(), "The Axes should hold the points."
    across = ax.dataLim.intervalx
    assert list(across) != [price.min(), price.max()], "Put the fitted values across, not y."
    assert ax.get_xlabel(), "Label the x-axis."
    assert ax.get_ylabel(), "Label the y-axis."


# %% [raw]
# # END TESTS

# %% [raw]
# # END QUESTION

# %% [raw]
# # BEGIN QUESTION
# name: find_outliers
# points: 0

# %% [markdown]
# ### Outliers
#
# Squared errors let a few far-off rows pull the whole fit. Write `find_outliers`. It fits the model
# once, and returns a list of the **index labels** of the rows where $|e_i|$ is more than
# `threshold` times the standard deviation of the residuals. The order does not matter, and you may
# divide by $n$, $n - 1$ or $n - k - 1$ in the standard deviation.

# %% [raw]
# # BEGIN SOLUTION


# %%
def find_outliers(X: pd.DataFrame, y: pd.Series, threshold: float = 3.0) -> list:
    """Return the index labels of the rows with unusually large residuals."""
    # BEGIN SOLUTION
    intercept, coefficients = fit_multiple(X, y)
    residuals = y - (intercept + X @ coefficients)
    return list(y.index[residuals.abs() > threshold * residuals.std()])
    # END SOLUTION


# %% [raw]
# # END SOLUTION

# %% [raw]
# # BEGIN TESTS


# %%
def test_one_outlier(np, pd, find_outliers):
    X = pd.DataFrame({"a": np.arange(30.0)}, index=range(100, 130))
    y = 2 * X["a"]
    y.loc[115] -= 20
    rows = find_outliers(X, y)
    assert rows is not None, "The function should return its answer."
    assert list(rows) == [115], f"Only the row labelled 115 is far off the line, not {rows}."


# %% [raw]
# # END TESTS

# %% [raw]
# # END QUESTION

# %% [markdown]
# ## 7. An oil company's share price
#
# This data is **simulated**: it describes no real company or market. Each of its 200 rows is an
# independent, imaginary day, with the company's share price, the interest rate, the price of oil, a
# market index and the price of oil futures.

# %%
oil = pd.read_csv("simulated_oil.csv")
market, share_price = oil.drop(columns="share_price"), oil["share_price"]

print(oil.corr().round(2), end="\n\n")
print("collinear pairs:", collinear_pairs(market), end="\n\n")
print(
    pd.DataFrame(
        {"VIF": vif(market), "p-value": coefficient_p_values(market, share_price)}, market.columns
    )
)

# %% [raw]
# # BEGIN QUESTION
# name: select_predictors
# points: 0

# %% [markdown]
# ### From start to finish
#
# Put your functions together in `select_predictors`:
#
# 1. While at least two predictors are left and the highest VIF is above `max_vif`, drop that
#    **one** predictor and work out the VIFs again.
# 2. Run backward elimination on the rest, at `significance_level`.
# 3. Return the names that are left, in any order.

# %% [raw]
# # BEGIN SOLUTION


# %%
def select_predictors(
    X: pd.DataFrame, y: pd.Series, max_vif: float = 10.0, significance_level: float = 0.05
) -> list[str]:
    """Return the predictors that are left after dropping the collinear, then the weak."""
    # BEGIN SOLUTION
    while X.shape[1] > 1 and (factors := vif(X)).max() > max_vif:
        X = X.drop(columns=factors.idxmax())
    return backward_elimination(X, y, significance_level)
    # END SOLUTION


# %% [raw]
# # END SOLUTION

# %% [raw]
# # BEGIN TESTS


# %%
def test_oil(select_predictors, market, share_price):
    kept = select_predictors(market.copy(), share_price)
    assert kept is not None, "The function should return its answer."
    assert len({"oil_price", "oil_futures"} & set(kept)) == 1, "One of the oil columns should stay."
    assert len(kept) == 2, f"Two predictors should be left, not {kept}."


# %% [raw]
# # END TESTS

# %% [raw]
# # END QUESTION

# %% [markdown]
# The methods happen to agree here. Now check the final model. The second figure is a *Q-Q plot*:
# the sorted residuals against what a normal distribution would give. Normal residuals follow its
# straight line.

# %%
for method in backward_elimination, forward_selection, bidirectional_elimination:
    print(f"{method.__name__}:", method(market, share_price))

if (selected := select_predictors(market, share_price)) is not None:
    print("select_predictors:", selected)
    final = market[list(selected)]
    final_fit = sm.OLS(share_price, sm.add_constant(final)).fit()
    print(f"\n{final_fit.params.round(3).to_string()}\nR-squared: {final_fit.rsquared:.3f}")
    print("outliers:", find_outliers(final, share_price))
    plot_residuals(final, share_price)
    plt.show()
    stats.probplot(final_fit.resid, plot=plt)
    plt.title("Q-Q plot of the residuals")
    plt.show()

# %% [raw]
# # BEGIN QUESTION
# name: assumptions
# manual: true
# points: 4

# %% [markdown]
# ### Would you trust it? (marked by hand)
#
# In a short paragraph, using the output above: does the final model look linear? Are its residuals
# roughly normal? Are there outliers, and what would you do about them? Lastly, `oil_futures` is
# strongly correlated with the share price, so why is it not in the model?

# %% [raw]
# # BEGIN SOLUTION

# %% [markdown]
# The residuals form a level band with no bend or funnel, so a linear model with even spread is
# reasonable. The Q-Q plot is close to straight apart from one point at each end, so the residuals
# are roughly normal. Those two points are the outliers, rows 57 and 140. I would look into what
# happened on those days, and fit again without them to see whether the coefficients move, but not
# delete them just for being far off. Oil futures are almost a copy of the oil price, with a VIF far
# above 10: they add next to nothing once the oil price is in the model, and keeping both makes both
# coefficients unstable.
#
# *Marking: one point each for linearity, normality and outliers, each tied to the output, and one
# for collinearity.*

# %% [raw]
# # END SOLUTION

# %% [raw]
# # END QUESTION
