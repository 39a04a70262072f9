import numpy as np


def bias_variance(training_sets, x_test, y_true, degree):
    """Visits each test point in turn."""
    fits = [np.poly1d(np.polyfit(x, y, degree)) for x, y in training_sets]
    parts = []
    for point, truth in zip(x_test, y_true, strict=True):
        guesses = [fit(point) for fit in fits]
        parts.append([(np.mean(guesses) - truth) ** 2, np.var(guesses)])
    return np.mean(parts, axis=0)
