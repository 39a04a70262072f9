import numpy as np


def least_squares_params(x, y):
    """Your slope is too large by n/(n-1): `np.cov` and `np.var` divide by different counts."""
    slope = np.cov(x, y)[0, 1] / np.var(x)
    return y.mean() - slope * x.mean(), slope
