import numpy as np


def least_squares_params(x, y):
    """Works on columns, and so returns a pair of one-element arrays."""
    design = np.column_stack([np.ones(len(x)), x])
    intercept, slope = np.linalg.lstsq(design, y.reshape(-1, 1))[0]
    return intercept, slope
