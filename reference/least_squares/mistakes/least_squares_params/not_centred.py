def least_squares_params(x, y):
    """Your slope uses the raw values. Subtract the means from `x` and `y` first."""
    slope = (x * y).sum() / (x * x).sum()
    return y.mean() - slope * x.mean(), slope
