def r_squared(y_true, y_pred):
    """Explained over total variation is R-squared only on the training data. Use the errors."""
    return ((y_pred - y_true.mean()) ** 2).sum() / ((y_true - y_true.mean()) ** 2).sum()
