def least_squares_params(x, y):
    """Your slope divides by the spread of `y`. Divide by the spread of `x`."""
    dx, dy = x - x.mean(), y - y.mean()
    slope = (dx * dy).sum() / (dy**2).sum()
    return y.mean() - slope * x.mean(), slope
