# ruff: noqa: F821 (uses the notebook's earlier names)
import numpy as np


def plane(X, y, grid_1, grid_2):
    """Multiplies the stacked grids by the coefficients."""
    intercept, coefficients = fit_multiple(X, y)
    return intercept + np.dstack([grid_1, grid_2]) @ np.asarray(coefficients)
