# ruff: noqa: F821 (uses the notebook's earlier names)


def select_predictors(X, y, max_vif=10.0, significance_level=0.05):
    """Drops one column and calls itself on the rest."""
    if X.shape[1] < 2 or vif(X).max() <= max_vif:
        return backward_elimination(X, y, significance_level)
    return select_predictors(X.drop(columns=vif(X).idxmax()), y, max_vif, significance_level)
