def correlation(x, y):
    """The square root is missing from your denominator."""
    dx, dy = x - x.mean(), y - y.mean()
    return (dx * dy).sum() / ((dx**2).sum() * (dy**2).sum())
