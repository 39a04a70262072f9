def gradient_descent(x, y, learning_rate, iterations):
    """You take one step too few. `range(iterations)` gives the right number."""
    beta_0 = beta_1 = 0.0
    for _ in range(1, iterations):
        errors = beta_0 + beta_1 * x - y
        beta_0 -= learning_rate * 2 * errors.mean()
        beta_1 -= learning_rate * 2 * (errors * x).mean()
    return beta_0, beta_1
