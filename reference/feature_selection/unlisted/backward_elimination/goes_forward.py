import statsmodels.api as sm


def backward_elimination(X, y, significance_level=0.05):
    """Adds predictors instead of dropping them."""
    kept = []
    while rest := [name for name in X if name not in kept]:
        p = {
            name: sm.OLS(y, sm.add_constant(X[[*kept, name]])).fit().pvalues[name] for name in rest
        }
        if min(p.values()) > significance_level:
            break
        kept.append(min(p, key=p.get))
    return kept
