def sum_squared_errors(x, y, beta_0, beta_1):
    """You return the mean of the squared errors. Return their sum."""
    return ((y - (beta_0 + beta_1 * x)) ** 2).mean()
