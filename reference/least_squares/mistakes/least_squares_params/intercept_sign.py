import numpy as np


def least_squares_params(x, y):
    """Your slope is right, but the intercept adds `beta_1 * mean(x)`. Subtract it."""
    slope = np.cov(x, y)[0, 1] / np.var(x, ddof=1)
    return y.mean() + slope * x.mean(), slope
