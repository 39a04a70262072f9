import numpy as np


def manual_split(X, y, test_size=0.2, random_state=None):
    """Your two sets have each other's sizes. `test_size` is the test set's share."""
    order = np.random.default_rng(random_state).permutation(len(X))
    cut = int(len(X) * test_size)
    return X[order[:cut]], X[order[cut:]], y[order[:cut]], y[order[cut:]]
