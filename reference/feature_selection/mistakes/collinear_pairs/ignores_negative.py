import itertools


def collinear_pairs(X, threshold=0.8):
    """You miss strong negative correlations. Compare the absolute value."""
    return [(a, b) for a, b in itertools.combinations(X, 2) if X[a].corr(X[b]) > threshold]
