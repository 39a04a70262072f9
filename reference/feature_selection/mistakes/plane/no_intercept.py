# ruff: noqa: F821 (uses the notebook's earlier names)


def plane(X, y, grid_1, grid_2):
    """Your plane has the right tilt but the wrong height: add the intercept."""
    _, (slope_1, slope_2) = fit_multiple(X, y)
    return slope_1 * grid_1 + slope_2 * grid_2
