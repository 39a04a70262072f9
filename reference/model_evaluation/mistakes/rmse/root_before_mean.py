import numpy as np


def rmse(y_true, y_pred):
    """You return the mean absolute error. Take the root after the mean, not before it."""
    return np.sqrt((y_true - y_pred) ** 2).mean()
