def manual_split(X, y, test_size=0.2, random_state=None):
    """The rows are not shuffled when you cut. Shuffle first, and cut the shuffled rows."""
    cut = int(len(X) * test_size)
    return X[cut:], X[:cut], y[cut:], y[:cut]
