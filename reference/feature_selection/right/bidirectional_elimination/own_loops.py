import statsmodels.api as sm


def bidirectional_elimination(X, y, significance_level=0.05):
    """Does both directions itself, with statsmodels."""

    def p_values(names):
        return sm.OLS(y, sm.add_constant(X[names])).fit().pvalues[names]

    chosen = []
    while len(chosen) < X.shape[1]:
        p, best = min((p_values([*chosen, n])[n], n) for n in X if n not in chosen)
        if p >= significance_level:
            break
        chosen.append(best)
        while (current := p_values(chosen)).max() > significance_level:
            chosen.remove(current.idxmax())
    return chosen
