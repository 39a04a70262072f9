import numpy as np


def least_squares_params(x, y):
    """Puts the line through the medians instead of the means."""
    slope = np.polyfit(x, y, 1)[0]
    return np.median(y) - slope * np.median(x), slope
