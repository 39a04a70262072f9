def gradient_descent(x, y, learning_rate, iterations):
    """Your steps go uphill. With errors of prediction minus `y`, subtract the gradient."""
    beta_0 = beta_1 = 0.0
    for _ in range(iterations):
        errors = y - (beta_0 + beta_1 * x)
        beta_0 -= learning_rate * 2 * errors.mean()
        beta_1 -= learning_rate * 2 * (errors * x).mean()
    return beta_0, beta_1
