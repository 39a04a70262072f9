import numpy as np


def least_squares_params(x, y):
    """Your values are in the wrong order: the intercept comes first, then the slope."""
    return tuple(np.polyfit(x, y, 1))
