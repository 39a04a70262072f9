def rmse(y_true, y_pred):
    """You return the mean squared error. Take its square root."""
    return ((y_true - y_pred) ** 2).mean()
