import pandas as pd
import statsmodels.api as sm
from scipy import stats


def coefficient_p_values(X, y):
    """Your p-values are half what they should be. Count both tails."""
    fit = sm.OLS(y, sm.add_constant(X)).fit()
    return pd.Series(stats.t.sf(abs(fit.tvalues[X.columns]), fit.df_resid), X.columns)
