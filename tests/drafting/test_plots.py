"""Which plots count as showing the same data."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import seaborn as sns

from autograder.sandbox.runtime.plot_data import plot_data
from autograder.testing.drawing import Drawing

pytestmark = pytest.mark.filterwarnings("ignore")  # seaborn's own
X, Y = np.random.default_rng(0).gamma(2, size=(2, 80))
COUNTS = pd.Series([3, 7, 5], list("abc"))
FINE, COARSE = np.linspace(0, 6, 300), np.linspace(0, 6, 40)


def drawing(code):
    plt.switch_backend("agg")
    figure, ax = plt.subplots()
    eval(code, globals() | {"ax": ax, "sns": sns})
    plt.close("all")
    return Drawing.of(plot_data([figure]))


@pytest.mark.parametrize(
    ("solution", "right", "wrong"),
    [
        ("ax.scatter(X, Y)", "sns.scatterplot(x=X, y=Y, hue=X > 2)", "ax.scatter(Y, X)"),
        ("ax.scatter(X, Y)", "ax.plot(X[::-1], Y[::-1], 'o')", "ax.scatter(X[1:], Y[1:])"),
        ("ax.plot(FINE, np.sin(FINE))", "ax.plot(COARSE, np.sin(COARSE))", "ax.plot(FINE, np.cos(FINE))"),
        ("ax.plot(FINE, np.sin(FINE))", "pd.Series(np.sin(FINE), FINE).plot()", "ax.plot(FINE[:99], np.sin(FINE[:99]))"),
        ("ax.plot(FINE, 1 + 2 * FINE)", "ax.axline((0, 1), slope=2)", "ax.plot(FINE, 2 * FINE)"),
        ("ax.bar(COUNTS.index, COUNTS)", "COUNTS.sort_values().plot.barh()", "(COUNTS + 1).plot.bar()"),
        ("ax.hist(X)", "sns.histplot(X, bins=25, stat='density')", "ax.hist(X + 1)"),
        ("ax.hist(X, 30)", "ax.hist(X, 8)", "ax.hist(X, 1)"),
        ("ax.pie(COUNTS)", "COUNTS[::-1].plot.pie()", "ax.pie([1, 1, 1])"),
        ("ax.imshow(np.cov(X, Y))", "sns.heatmap(np.cov(X, Y))", "ax.imshow(np.corrcoef(X, Y))"),
    ],
)  # fmt: skip
def test_a_plot_is_judged_by_its_data(solution, right, wrong):
    wanted = drawing(solution)
    assert drawing(right).lacks(wanted) == ""
    assert drawing(wrong).lacks(wanted)
    assert drawing("None").lacks(wanted)
