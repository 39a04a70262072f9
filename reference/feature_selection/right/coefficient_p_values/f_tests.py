import numpy as np
import pandas as pd
from scipy import stats


def coefficient_p_values(X, y):
    """Compares the fit with and without each predictor, and sorts the result."""

    def sse(columns):
        return np.linalg.lstsq(np.column_stack([np.ones(len(X)), columns]), y)[1][0]

    full, freedom = sse(X), len(X) - X.shape[1] - 1
    f = pd.Series({name: (sse(X.drop(columns=name)) / full - 1) * freedom for name in X})
    return pd.Series(stats.f.sf(f, 1, freedom), f.index).sort_values()
