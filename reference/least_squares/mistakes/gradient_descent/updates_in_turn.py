def gradient_descent(x, y, learning_rate, iterations):
    """The slope's gradient sees the new intercept. Work out both before changing either."""
    beta_0 = beta_1 = 0.0
    for _ in range(iterations):
        beta_0 -= learning_rate * 2 * (beta_0 + beta_1 * x - y).mean()
        beta_1 -= learning_rate * 2 * ((beta_0 + beta_1 * x - y) * x).mean()
    return beta_0, beta_1
