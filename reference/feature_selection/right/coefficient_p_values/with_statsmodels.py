import statsmodels.api as sm


def coefficient_p_values(X, y):
    """Asks statsmodels."""
    return sm.OLS(y, sm.add_constant(X)).fit().pvalues.drop("const")
