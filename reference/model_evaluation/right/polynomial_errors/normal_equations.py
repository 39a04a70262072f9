# ruff: noqa: F821 (uses the notebook's earlier names)
import numpy as np


def polynomial_errors(x_train, y_train, x_test, y_test, degree):
    """Solves the normal equations for a matrix of powers."""
    train, test = np.vander(x_train, degree + 1), np.vander(x_test, degree + 1)
    beta = np.linalg.inv(train.T @ train) @ train.T @ y_train
    return rmse(y_train, train @ beta), rmse(y_test, test @ beta)
