import statsmodels.api as sm


def backward_elimination(X, y, significance_level=0.05):
    """Your model has no intercept. statsmodels fits one only after `sm.add_constant(X)`."""
    kept = list(X.columns)
    while kept and (p := sm.OLS(y, X[kept]).fit().pvalues).max() > significance_level:
        kept.remove(p.idxmax())
    return kept
