import numpy as np


def mae(y_true, y_pred):
    """Uses the 1-norm."""
    return np.linalg.norm(y_pred - y_true, 1) / y_true.size
