def r_squared(y_true, y_pred):
    """Your denominator is the spread of the predictions. Use that of the true values."""
    return 1 - ((y_true - y_pred) ** 2).sum() / ((y_pred - y_pred.mean()) ** 2).sum()
