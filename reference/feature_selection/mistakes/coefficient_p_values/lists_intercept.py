import statsmodels.api as sm


def coefficient_p_values(X, y):
    """Your p-values are right, but include the intercept's. Drop `const` from the result."""
    return sm.OLS(y, sm.add_constant(X)).fit().pvalues
