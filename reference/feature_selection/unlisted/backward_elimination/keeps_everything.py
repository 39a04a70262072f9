def backward_elimination(X, y, significance_level=0.05):
    """Eliminates nothing."""
    return list(X.columns)
