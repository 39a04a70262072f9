import pandas as pd
import statsmodels.api as sm


def vif(X):
    """You square R-squared again. `score` and `rsquared` are squared already."""
    scores = {n: sm.OLS(X[n], sm.add_constant(X.drop(columns=n))).fit().rsquared for n in X}
    return 1 / (1 - pd.Series(scores) ** 2)
