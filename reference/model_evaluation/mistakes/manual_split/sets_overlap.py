import numpy as np


def manual_split(X, y, test_size=0.2, random_state=None):
    """Some test rows are training rows too. Shuffle once, and cut that order in two."""
    order = np.random.default_rng(random_state).permutation(len(X))
    cut = int(len(X) * test_size)
    test, train = order[:cut], order[:-cut]
    return X[train], X[test], y[train], y[test]
