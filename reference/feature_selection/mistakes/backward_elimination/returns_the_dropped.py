# ruff: noqa: F821 (uses the notebook's earlier names)


def backward_elimination(X, y, significance_level=0.05):
    """You return the predictors that were dropped. Return those that are left."""
    kept = list(X.columns)
    while kept and (p := coefficient_p_values(X[kept], y)).max() > significance_level:
        kept.remove(p.idxmax())
    return [name for name in X if name not in kept]
