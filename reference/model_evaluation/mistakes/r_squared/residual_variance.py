import numpy as np


def r_squared(y_true, y_pred):
    """The variance of the errors leaves out their mean. Use the squared errors themselves."""
    return 1 - np.var(y_true - y_pred) / np.var(y_true)
