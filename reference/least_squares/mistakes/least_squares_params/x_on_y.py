import numpy as np


def least_squares_params(x, y):
    """Your line predicts `x` from `y`. It should predict `y` from `x`."""
    slope, intercept = np.polyfit(y, x, 1)
    return intercept, slope
