def mae(y_true, y_pred):
    """Errors above and below cancel. Take each one's absolute value before the mean."""
    return abs((y_true - y_pred).mean())
