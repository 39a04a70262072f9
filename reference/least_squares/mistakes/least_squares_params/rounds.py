import numpy as np


def least_squares_params(x, y):
    """Your values are rounded to two decimals. Return them unrounded."""
    return np.polyfit(x, y, 1)[::-1].round(2)
