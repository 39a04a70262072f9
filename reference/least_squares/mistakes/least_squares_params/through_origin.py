def least_squares_params(x, y):
    """Your line is forced through the origin. Fit an intercept too."""
    return 0.0, (x * y).sum() / (x * x).sum()
