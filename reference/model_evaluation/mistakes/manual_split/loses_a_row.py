import numpy as np


def manual_split(X, y, test_size=0.2, random_state=None):
    """Some rows get lost. Use each row number once: `order[:cut]` and `order[cut:]` do."""
    order = np.random.default_rng(random_state).permutation(len(X))
    cut = int(len(X) * test_size)
    test, train = order[:cut], order[cut + 1 :]
    return X[train], X[test], y[train], y[test]
