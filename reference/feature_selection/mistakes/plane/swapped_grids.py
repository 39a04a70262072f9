# ruff: noqa: F821 (uses the notebook's earlier names)


def plane(X, y, grid_1, grid_2):
    """Each coefficient multiplies the other's grid. `grid_1` goes with the first column."""
    intercept, (slope_1, slope_2) = fit_multiple(X, y)
    return intercept + slope_1 * grid_2 + slope_2 * grid_1
