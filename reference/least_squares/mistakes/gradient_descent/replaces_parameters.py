def gradient_descent(x, y, learning_rate, iterations):
    """Each step replaces the parameters. It should move them from where they are."""
    beta_0 = beta_1 = 0.0
    for _ in range(iterations):
        errors = beta_0 + beta_1 * x - y
        beta_0 = -learning_rate * 2 * errors.mean()
        beta_1 = -learning_rate * 2 * (errors * x).mean()
    return beta_0, beta_1
