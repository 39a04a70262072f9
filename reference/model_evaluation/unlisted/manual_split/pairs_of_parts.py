import numpy as np


def manual_split(X, y, test_size=0.2, random_state=None):
    """Returns a training pair and a test pair."""
    order = np.random.default_rng(random_state).permutation(len(X))
    test, train = np.split(order, [int(len(X) * test_size)])
    return (X[train], y[train]), (X[test], y[test])
