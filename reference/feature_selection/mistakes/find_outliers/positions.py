import numpy as np
import statsmodels.api as sm


def find_outliers(X, y, threshold=3.0):
    """You return the rows' positions. Return their labels, from `y.index`."""
    residuals = sm.OLS(y, sm.add_constant(X)).fit().resid
    return list(np.flatnonzero(abs(residuals) > threshold * residuals.std()))
