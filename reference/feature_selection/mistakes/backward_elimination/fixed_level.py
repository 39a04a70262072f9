import statsmodels.api as sm


def backward_elimination(X, y, significance_level=0.05):
    """Your function uses 0.05 whatever `significance_level` it is given."""
    kept = list(X.columns)
    while kept and (p := sm.OLS(y, sm.add_constant(X[kept])).fit().pvalues[kept]).max() > 0.05:
        kept.remove(p.idxmax())
    return kept
