import numpy as np


def fit_multiple(X, y):
    """Your model is forced through the origin. Fit an intercept too."""
    return 0.0, np.linalg.lstsq(X, y)[0]
