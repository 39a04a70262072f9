import numpy as np


def correlation(x, y):
    """Reads it off the covariance matrix."""
    (var_x, covariance), (_, var_y) = np.cov(x, y)
    return float(covariance / (var_x * var_y) ** 0.5)
