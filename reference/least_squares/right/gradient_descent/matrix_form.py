import numpy as np


def gradient_descent(x, y, learning_rate, iterations):
    """Steps a vector of both parameters, with a factor of 1/n."""
    design, beta = np.column_stack([np.ones(len(x)), x]), np.zeros(2)
    for _ in range(iterations):
        beta -= learning_rate * design.T @ (design @ beta - y) / len(x)
    return beta
