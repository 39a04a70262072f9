# ruff: noqa: F821 (uses the notebook's earlier names)
import numpy as np


def polynomial_errors(x_train, y_train, x_test, y_test, degree):
    """Your test error comes from a second fit, to the test points. Fit once, to the training
    points.
    """
    sets = (x_train, y_train), (x_test, y_test)
    return [rmse(y, np.polyval(np.polyfit(x, y, degree), x)) for x, y in sets]
