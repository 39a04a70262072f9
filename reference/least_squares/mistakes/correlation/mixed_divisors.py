import numpy as np


def correlation(x, y):
    """Your result is too large by n/(n-1): `np.cov` and `np.std` divide by different counts."""
    return np.cov(x, y)[0, 1] / (np.std(x) * np.std(y))
