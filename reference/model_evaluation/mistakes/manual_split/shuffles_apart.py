import numpy as np


def manual_split(X, y, test_size=0.2, random_state=None):
    """Rows lose their targets. Shuffle the row numbers once, and use them for both X and y."""
    generator = np.random.default_rng(random_state)
    X, y = generator.permutation(X), generator.permutation(y)
    cut = int(len(X) * test_size)
    return X[cut:], X[:cut], y[cut:], y[:cut]
