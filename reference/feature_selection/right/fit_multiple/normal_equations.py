import numpy as np


def fit_multiple(X, y):
    """Solves the normal equations, and returns a list."""
    design = np.column_stack([np.ones(len(X)), X])
    intercept, *coefficients = np.linalg.solve(design.T @ design, design.T @ y.to_numpy())
    return intercept, coefficients
