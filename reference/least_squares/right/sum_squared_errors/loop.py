def sum_squared_errors(x, y, beta_0, beta_1):
    """Adds the errors up in plain Python."""
    return sum((b - beta_0 - beta_1 * a) ** 2 for a, b in zip(x, y, strict=True))
