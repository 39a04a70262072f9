import statsmodels.api as sm


def backward_elimination(X, y, significance_level=0.05):
    """Drops one column and calls itself on the rest."""
    if X.shape[1] == 0:
        return X.columns
    p_values = sm.OLS(y, sm.add_constant(X)).fit().pvalues.drop("const")
    if p_values.max() <= significance_level:
        return X.columns
    return backward_elimination(X.drop(columns=p_values.idxmax()), y, significance_level)
