import numpy as np


def manual_split(X, y, test_size=0.2, random_state=None):
    """Rotates the rows, which is no shuffle."""
    order = np.roll(np.arange(len(X)), 30 + (random_state or 0))
    test, train = np.split(order, [int(len(X) * test_size)])
    return X[train], X[test], y[train], y[test]
