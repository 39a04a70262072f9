import pandas as pd
import statsmodels.api as sm


def vif(X):
    """Your regressions have no intercept, which inflates every VIF. Add a constant column."""
    return pd.Series({n: 1 / (1 - sm.OLS(X[n], X.drop(columns=n)).fit().rsquared) for n in X})
