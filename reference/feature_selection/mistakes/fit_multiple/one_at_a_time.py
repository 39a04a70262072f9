import numpy as np


def fit_multiple(X, y):
    """You fit each predictor by itself. Correlated predictors must be fitted together."""
    slopes = np.array([np.polyfit(X[name], y, 1)[0] for name in X])
    return y.mean() - X.mean() @ slopes, slopes
