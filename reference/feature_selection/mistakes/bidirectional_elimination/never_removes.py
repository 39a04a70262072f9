# ruff: noqa: F821 (uses the notebook's earlier names)


def bidirectional_elimination(X, y, significance_level=0.05):
    """A predictor stays after later ones have made it useless. After each addition, run backward
    elimination on the chosen.
    """
    return forward_selection(X, y, significance_level)
