# ruff: noqa: F821 (uses the notebook's earlier names)


def select_predictors(X, y, max_vif=10.0, significance_level=0.05):
    """Weak predictors are still there. Finish with backward elimination."""
    while X.shape[1] > 1 and (factors := vif(X)).max() > max_vif:
        X = X.drop(columns=factors.idxmax())
    return list(X.columns)
