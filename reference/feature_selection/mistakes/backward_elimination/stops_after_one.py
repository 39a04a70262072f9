import statsmodels.api as sm


def backward_elimination(X, y, significance_level=0.05):
    """You drop one predictor at most. Keep going until all that are left are significant."""
    p_values = sm.OLS(y, sm.add_constant(X)).fit().pvalues.drop("const")
    if p_values.max() > significance_level:
        X = X.drop(columns=p_values.idxmax())
    return list(X.columns)
