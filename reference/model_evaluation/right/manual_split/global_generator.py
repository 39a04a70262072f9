import numpy as np


def manual_split(X, y, test_size=0.2, random_state=None):
    """Seeds NumPy's global generator, and rounds the test count down."""
    if random_state is not None:
        np.random.seed(random_state)
    order = np.random.permutation(len(X))
    cut = int(len(X) * test_size)
    return X[order[cut:]], X[order[:cut]], y[order[cut:]], y[order[:cut]]
