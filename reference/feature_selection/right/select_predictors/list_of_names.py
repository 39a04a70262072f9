# ruff: noqa: F821 (uses the notebook's earlier names)


def select_predictors(X, y, max_vif=10.0, significance_level=0.05):
    """Shortens a list of names."""
    names = list(X.columns)
    for _ in range(len(names) - 1):
        factors = vif(X[names]).sort_values()
        if factors.iloc[-1] > max_vif:
            names.remove(factors.index[-1])
    return sorted(backward_elimination(X[names], y, significance_level))
