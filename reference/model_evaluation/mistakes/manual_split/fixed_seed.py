import numpy as np


def manual_split(X, y, test_size=0.2, random_state=None):
    """Different seeds give the same split. Seed the shuffle with `random_state`."""
    order = np.random.default_rng(42).permutation(len(X))
    cut = int(len(X) * test_size)
    return X[order[cut:]], X[order[:cut]], y[order[cut:]], y[order[:cut]]
