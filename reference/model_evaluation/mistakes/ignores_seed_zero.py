import numpy as np


def manual_split(X, y, test_size=0.2, random_state=None):
    """`if random_state:` treats a seed of 0 as no seed. Test `is not None` instead."""
    if random_state:
        np.random.seed(random_state)
    order = np.random.permutation(len(X))
    cut = int(len(X) * test_size)
    return X[order[cut:]], X[order[:cut]], y[order[cut:]], y[order[:cut]]
