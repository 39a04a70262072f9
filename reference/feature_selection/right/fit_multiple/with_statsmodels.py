import statsmodels.api as sm


def fit_multiple(X, y):
    """Returns statsmodels' coefficients, as a Series."""
    params = sm.OLS(y, sm.add_constant(X)).fit().params
    return params["const"], params.drop("const")
