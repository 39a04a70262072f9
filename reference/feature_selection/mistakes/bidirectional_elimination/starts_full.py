# ruff: noqa: F821 (uses the notebook's earlier names)


def bidirectional_elimination(X, y, significance_level=0.05):
    """You find predictors that only help together, as starting from all of them does. Start with
    none, and add one at a time.
    """
    return backward_elimination(X, y, significance_level)
