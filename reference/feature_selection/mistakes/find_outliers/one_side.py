import statsmodels.api as sm


def find_outliers(X, y, threshold=3.0):
    """You miss rows far below the fit. Compare the residual's absolute value."""
    residuals = sm.OLS(y, sm.add_constant(X)).fit().resid
    return list(y.index[residuals > threshold * residuals.std()])
