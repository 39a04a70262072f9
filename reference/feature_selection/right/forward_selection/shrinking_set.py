# ruff: noqa: F821 (uses the notebook's earlier names)


def forward_selection(X, y, significance_level=0.05):
    """Moves names out of a set of candidates."""
    chosen, candidates = [], set(X.columns)
    while candidates:
        p, best = min((coefficient_p_values(X[[n, *chosen]], y)[n], n) for n in candidates)
        if p > significance_level:
            break
        candidates.remove(best)
        chosen.append(best)
    return tuple(chosen)
