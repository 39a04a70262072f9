import pandas as pd
from sklearn.linear_model import LinearRegression


def vif(X):
    """Regresses each column on the others."""

    def score(name):
        others = X.drop(columns=name)
        return LinearRegression().fit(others, X[name]).score(others, X[name])

    return pd.Series({name: 1 / (1 - score(name)) for name in X}).sort_values()
