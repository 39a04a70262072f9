def least_squares_params(x, y):
    """Draws the line through the leftmost and rightmost points."""
    left, right = x.argmin(), x.argmax()
    slope = (y[right] - y[left]) / (x[right] - x[left])
    return y[left] - slope * x[left], slope
