import matplotlib.pyplot as plt
import statsmodels.api as sm


def plot_residuals(X, y):
    """Uses pyplot alone, and `plot` for the markers."""
    fit = sm.OLS(y, sm.add_constant(X)).fit()
    plt.figure()
    plt.plot(fit.fittedvalues, fit.resid, ".")
    plt.hlines(0, fit.fittedvalues.min(), fit.fittedvalues.max())
    plt.xlabel("prediction")
    plt.ylabel("error")
    return plt.gca()
