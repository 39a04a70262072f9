import statsmodels.api as sm


def coefficient_p_values(X, y):
    """Your model has no intercept. statsmodels fits one only after `sm.add_constant(X)`."""
    return sm.OLS(y, X).fit().pvalues
