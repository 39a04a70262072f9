import numpy as np


def manual_split(X, y, test_size=0.2, random_state=None):
    """A seed of 0 is treated as no seed, as `if random_state:` does. Test `is not None`."""
    if random_state:
        np.random.seed(random_state)
    order = np.random.permutation(len(X))
    cut = int(len(X) * test_size)
    return X[order[cut:]], X[order[:cut]], y[order[cut:]], y[order[:cut]]
