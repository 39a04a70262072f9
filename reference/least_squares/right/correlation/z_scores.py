import numpy as np


def correlation(x, y):
    """Averages the products of standard scores."""
    return np.mean((x - x.mean()) / x.std() * (y - y.mean()) / y.std())
