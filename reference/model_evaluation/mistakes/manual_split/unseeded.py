import numpy as np


def manual_split(X, y, test_size=0.2, random_state=None):
    """`random_state` does not fix your shuffle. Seed the generator that does the shuffling."""
    order = np.random.default_rng().permutation(len(X))
    cut = int(len(X) * test_size)
    return X[order[cut:]], X[order[:cut]], y[order[cut:]], y[order[:cut]]
