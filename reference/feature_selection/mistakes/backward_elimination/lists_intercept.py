# ruff: noqa: F821 (uses the notebook's earlier names)


def backward_elimination(X, y, significance_level=0.05):
    """Your selection is right, but includes `const`. Return only columns of `X`."""
    kept = list(X.columns)
    while kept and (p := coefficient_p_values(X[kept], y)).max() > significance_level:
        kept.remove(p.idxmax())
    return ["const", *kept]
