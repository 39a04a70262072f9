# ruff: noqa: F821 (uses the notebook's earlier names)


def select_predictors(X, y, max_vif=10.0, significance_level=0.05):
    """You drop every predictor with a high VIF at once. Drop the highest alone, then work out the
    VIFs again.
    """
    factors = vif(X)
    return backward_elimination(X[factors.index[factors <= max_vif]], y, significance_level)
