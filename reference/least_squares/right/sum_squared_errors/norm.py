import numpy as np


def sum_squared_errors(x, y, beta_0, beta_1):
    """Squares the length of the vector of errors."""
    return np.linalg.norm(np.polyval([beta_1, beta_0], x) - y) ** 2
