import numpy as np


def bias_variance(training_sets, x_test, y_true, degree):
    """Takes the variance as what is left of the mean squared error."""
    fits = [np.polynomial.Polynomial.fit(x, y, degree)(x_test) for x, y in training_sets]
    errors = np.array(fits) - y_true
    bias_squared = np.mean(errors.mean(axis=0) ** 2)
    return bias_squared, np.mean(errors**2) - bias_squared
