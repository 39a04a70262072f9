import itertools


def collinear_pairs(X, threshold=0.8):
    """Each pair appears twice, as (a, b) and (b, a). Look at half of the matrix only."""
    return [(a, b) for a, b in itertools.permutations(X, 2) if abs(X[a].corr(X[b])) > threshold]
