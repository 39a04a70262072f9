import numpy as np
from scipy import stats


def backward_elimination(X, y, significance_level=0.05):
    """Works out the p-values from the covariance matrix."""
    kept = list(X.columns)
    while kept:
        design = np.column_stack([np.ones(len(X)), X[kept]])
        inverse = np.linalg.inv(design.T @ design)
        beta = inverse @ design.T @ np.asarray(y)
        freedom = len(X) - design.shape[1]
        variance = ((y - design @ beta) ** 2).sum() / freedom
        p_values = 2 * stats.t.sf(abs(beta) / np.sqrt(variance * inverse.diagonal()), freedom)[1:]
        if p_values.max() <= significance_level:
            break
        del kept[p_values.argmax()]
    return set(kept)
