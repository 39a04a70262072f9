import pandas as pd
import statsmodels.api as sm
from statsmodels.stats.outliers_influence import variance_inflation_factor


def vif(X):
    """Uses statsmodels' helper, with a constant."""
    design = sm.add_constant(X).to_numpy()
    factors = [variance_inflation_factor(design, j) for j in range(1, design.shape[1])]
    return pd.Series(factors, X.columns)
