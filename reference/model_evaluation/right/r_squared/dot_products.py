def r_squared(y_true, y_pred):
    """Takes the sums of squares as dot products."""
    errors, spread = y_pred - y_true, y_true - sum(y_true) / len(y_true)
    return float((spread @ spread - errors @ errors) / (spread @ spread))
