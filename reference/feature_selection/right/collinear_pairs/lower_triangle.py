import numpy as np


def collinear_pairs(X, threshold=0.8):
    """Searches the matrix below its diagonal."""
    strong = np.tril(abs(np.corrcoef(X, rowvar=False)), -1) > threshold
    return [tuple(X.columns[pair]) for pair in np.argwhere(strong)]
