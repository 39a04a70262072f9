import numpy as np


def bias_variance(training_sets, x_test, y_true, degree):
    """Your variance mixes all the test points together. Take it at each point (`axis=0`), then
    average.
    """
    fits = np.array([np.polyval(np.polyfit(x, y, degree), x_test) for x, y in training_sets])
    return ((fits.mean(axis=0) - y_true) ** 2).mean(), fits.var()
