# ruff: noqa: F821 (uses the notebook's earlier names)


def bidirectional_elimination(X, y, significance_level=0.05):
    """Takes one step each way and calls itself."""

    def extend(chosen):
        entry = [(coefficient_p_values(X[[*chosen, n]], y)[n], n) for n in X if n not in chosen]
        p, best = min(entry, default=(1, None))
        if p >= significance_level:
            return chosen
        return extend(backward_elimination(X[[*chosen, best]], y, significance_level))

    return extend([])
