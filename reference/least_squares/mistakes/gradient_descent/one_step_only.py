def gradient_descent(x, y, learning_rate, iterations):
    """You take one step, whatever `iterations` is. Is your `return` inside the loop?"""
    beta_0 = beta_1 = 0.0
    for _ in range(iterations):
        errors = beta_0 + beta_1 * x - y
        beta_0 -= learning_rate * 2 * errors.mean()
        beta_1 -= learning_rate * 2 * (errors * x).mean()
        break
    return beta_0, beta_1
