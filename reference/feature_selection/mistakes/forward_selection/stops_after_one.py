# ruff: noqa: F821 (uses the notebook's earlier names)


def forward_selection(X, y, significance_level=0.05):
    """You choose one predictor at most. Keep going while a candidate is significant."""
    p, best = min((coefficient_p_values(X[[n]], y)[n], n) for n in X)
    return [best] if p < significance_level else []
