import numpy as np


def least_squares_params(x, y):
    """Solves the normal equations with an explicit inverse."""
    design = np.column_stack([np.ones(len(x)), x])
    return np.linalg.inv(design.T @ design) @ design.T @ y
