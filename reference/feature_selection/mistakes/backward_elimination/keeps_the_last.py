# ruff: noqa: F821 (uses the notebook's earlier names)


def backward_elimination(X, y, significance_level=0.05):
    """You never drop the last predictor. If it is not significant, it goes too."""
    kept = list(X.columns)
    while len(kept) > 1 and (p := coefficient_p_values(X[kept], y)).max() > significance_level:
        kept.remove(p.idxmax())
    return kept
