import numpy as np


def correlation(x, y):
    """Subtract the means from `x` and `y` before you multiply and square them."""
    return (x * y).sum() / np.sqrt((x**2).sum() * (y**2).sum())
