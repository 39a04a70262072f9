def least_squares_params(x, y):
    """`x -= ...` changes the caller's array. Write `x = x - ...` instead."""
    x_mean, y_mean = x.mean(), y.mean()
    x -= x_mean
    slope = (x * y).sum() / (x * x).sum()
    return y_mean - slope * x_mean, slope
