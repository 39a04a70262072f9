import numpy as np


def rmse(y_true, y_pred):
    """Combines the errors' mean and standard deviation."""
    errors = y_pred - y_true
    return np.hypot(errors.mean(), errors.std())
