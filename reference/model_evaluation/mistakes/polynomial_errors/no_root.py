import numpy as np


def polynomial_errors(x_train, y_train, x_test, y_test, degree):
    """You return mean squared errors. Take their square roots."""
    fitted = np.poly1d(np.polyfit(x_train, y_train, degree))
    return np.mean((y_train - fitted(x_train)) ** 2), np.mean((y_test - fitted(x_test)) ** 2)
