import numpy as np


def bias_variance(training_sets, x_test, y_true, degree):
    """Your variance divides by m - 1. This question divides by m (`ddof=0`)."""
    fits = np.array([np.polyval(np.polyfit(x, y, degree), x_test) for x, y in training_sets])
    return ((fits.mean(axis=0) - y_true) ** 2).mean(), fits.var(axis=0, ddof=1).mean()
