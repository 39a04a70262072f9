import numpy as np


def rmse(y_true, y_pred):
    """You divide by n after taking the root. Take the mean first."""
    return np.sqrt(((y_true - y_pred) ** 2).sum()) / len(y_true)
