import itertools


def collinear_pairs(X, threshold=0.8):
    """Correlates each pair of columns by itself."""
    return [(a, b) for a, b in itertools.combinations(X, 2) if abs(X[a].corr(X[b])) > threshold]
