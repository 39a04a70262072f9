import numpy as np


def least_squares_params(x, y):
    """Your slope is the correlation coefficient. Multiply it by `std(y) / std(x)`."""
    slope = np.corrcoef(x, y)[0, 1]
    return y.mean() - slope * x.mean(), slope
