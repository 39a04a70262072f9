import numpy as np


def manual_split(X, y, test_size=0.2, random_state=None):
    """Picks the test rows at random, and rounds their count up."""
    is_test = np.random.RandomState(random_state).permutation(len(X)) < len(X) * test_size
    return X[~is_test], X[is_test], y[~is_test], y[is_test]
