import statsmodels.api as sm


def backward_elimination(X, y, significance_level=0.05):
    """You drop every weak predictor at once. Drop the weakest alone, then fit again."""
    p_values = sm.OLS(y, sm.add_constant(X)).fit().pvalues.drop("const")
    return list(p_values.index[p_values <= significance_level])
