import statsmodels.api as sm


def backward_elimination(X, y, significance_level=0.05):
    """Your loop can drop the intercept. Leave it out when you look for the highest p-value."""
    X = sm.add_constant(X)
    while X.shape[1]:
        p_values = sm.OLS(y, X).fit().pvalues
        if p_values.max() <= significance_level:
            break
        X = X.drop(columns=p_values.idxmax())
    return [name for name in X.columns if name != "const"]
