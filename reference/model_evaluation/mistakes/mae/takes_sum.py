def mae(y_true, y_pred):
    """You return the sum of the absolute errors. Divide it by their number."""
    return abs(y_true - y_pred).sum()
