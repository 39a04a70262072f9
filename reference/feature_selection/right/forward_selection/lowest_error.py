import statsmodels.api as sm


def forward_selection(X, y, significance_level=0.05):
    """Picks the candidate that lowers the error most, which has the lowest p-value."""
    chosen = []
    for _ in X:
        fits = {n: sm.OLS(y, sm.add_constant(X[[*chosen, n]])).fit() for n in X if n not in chosen}
        best = min(fits, key=lambda name: fits[name].ssr)
        if fits[best].pvalues[best] >= significance_level:
            break
        chosen.append(best)
    return chosen
