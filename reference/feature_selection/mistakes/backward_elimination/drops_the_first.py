import statsmodels.api as sm


def backward_elimination(X, y, significance_level=0.05):
    """You drop the first predictor above the level. Drop the one with the highest p-value."""
    kept = list(X.columns)
    while kept:
        p_values = sm.OLS(y, sm.add_constant(X[kept])).fit().pvalues[kept]
        weak = [name for name in kept if p_values[name] > significance_level]
        if not weak:
            break
        kept.remove(weak[0])
    return kept
