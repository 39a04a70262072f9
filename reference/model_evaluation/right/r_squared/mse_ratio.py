import numpy as np


def r_squared(y_true, y_pred):
    """Compares the mean squared error with the variance."""
    return 1 - np.mean((y_true - y_pred) ** 2) / np.var(y_true)
