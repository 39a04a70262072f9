import numpy as np


def bias_variance(training_sets, x_test, y_true, degree):
    """Your squared bias includes the variance. Average the fits first, then square the gap."""
    fits = np.array([np.polyval(np.polyfit(x, y, degree), x_test) for x, y in training_sets])
    return ((fits - y_true) ** 2).mean(), fits.var(axis=0).mean()
