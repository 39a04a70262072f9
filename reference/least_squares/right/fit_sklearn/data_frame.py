import pandas as pd
from sklearn.linear_model import LinearRegression


def fit_sklearn(x, y):
    """Fits on a DataFrame of one column."""
    return LinearRegression().fit(pd.DataFrame({"x": x}), y)
