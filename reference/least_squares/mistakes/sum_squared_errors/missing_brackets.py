def sum_squared_errors(x, y, beta_0, beta_1):
    """`y - beta_0 + beta_1 * x` adds the slope's term. Subtract the whole prediction."""
    return ((y - beta_0 + beta_1 * x) ** 2).sum()
