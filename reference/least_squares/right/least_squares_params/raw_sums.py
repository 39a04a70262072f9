def least_squares_params(x, y):
    """Uses sums of the raw values, in plain Python."""
    n = len(x)
    products = sum(a * b for a, b in zip(x, y, strict=True))
    slope = (n * products - sum(x) * sum(y)) / (n * sum(a * a for a in x) - sum(x) ** 2)
    return [(sum(y) - slope * sum(x)) / n, slope]
