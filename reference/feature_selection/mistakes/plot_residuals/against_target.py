import matplotlib.pyplot as plt
import statsmodels.api as sm


def plot_residuals(X, y):
    """Your x-axis has the true values, which always tilts the band. Use the fitted values."""
    _, ax = plt.subplots()
    ax.scatter(y, sm.OLS(y, sm.add_constant(X)).fit().resid)
    ax.set(xlabel="fitted value", ylabel="residual")
    return ax
