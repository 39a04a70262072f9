import matplotlib.pyplot as plt
import statsmodels.api as sm


def plot_residuals(X, y):
    """Your residuals have the wrong sign. A residual is the true value minus the fitted one."""
    fitted = sm.OLS(y, sm.add_constant(X)).fit().fittedvalues
    _, ax = plt.subplots()
    ax.scatter(fitted, fitted - y)
    ax.set(xlabel="fitted value", ylabel="residual")
    return ax
