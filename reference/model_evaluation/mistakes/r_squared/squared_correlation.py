import numpy as np


def r_squared(y_true, y_pred):
    """You return the squared correlation, which misses predictions that are all too high or too
    low. Use the sums of squares.
    """
    return np.corrcoef(y_true, y_pred)[0, 1] ** 2
