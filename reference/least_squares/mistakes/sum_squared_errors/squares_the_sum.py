def sum_squared_errors(x, y, beta_0, beta_1):
    """You square the sum, so errors cancel. Square each error first, then add."""
    return (y - (beta_0 + beta_1 * x)).sum() ** 2
