import numpy as np


def predict_price(tax, age):
    """Takes a dot product with the coefficients."""
    return np.dot([100, -4000], [tax, age]) + 80000
