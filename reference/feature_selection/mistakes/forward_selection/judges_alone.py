# ruff: noqa: F821 (uses the notebook's earlier names)


def forward_selection(X, y, significance_level=0.05):
    """You judge each candidate by itself. Fit it together with those already chosen."""
    return [n for n in X if coefficient_p_values(X[[n]], y)[n] < significance_level]
