import statsmodels.api as sm


def find_outliers(X, y, threshold=3.0):
    """Uses statsmodels' estimate of the spread, which divides by n - k - 1."""
    fit = sm.OLS(y, sm.add_constant(X)).fit()
    return X.index[abs(fit.resid) > threshold * fit.scale**0.5]
