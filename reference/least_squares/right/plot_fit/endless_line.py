import numpy as np
import pandas as pd


def plot_fit(x, y):
    """Lets pandas draw the points, and adds a line with no ends and one at the mean."""
    ax = pd.DataFrame({"x": x, "y": y}).plot.scatter("x", "y")
    slope, intercept = np.polyfit(x, y, 1)
    ax.axhline(y.mean(), color="grey")
    ax.axline((0, intercept), slope=slope)
    return ax
