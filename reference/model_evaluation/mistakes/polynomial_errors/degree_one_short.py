# ruff: noqa: F821 (uses the notebook's earlier names)
import numpy as np


def polynomial_errors(x_train, y_train, x_test, y_test, degree):
    """Your polynomial is one degree too low. Degree d has d + 1 coefficients."""
    train, test = np.vander(x_train, degree), np.vander(x_test, degree)
    beta = np.linalg.lstsq(train, y_train)[0]
    return rmse(y_train, train @ beta), rmse(y_test, test @ beta)
