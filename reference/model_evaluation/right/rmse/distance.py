import math


def rmse(y_true, y_pred):
    """Scales the distance between the two vectors."""
    return math.dist(y_true, y_pred) / math.sqrt(len(y_true))
