def mae(y_true, y_pred):
    """Adds the errors up in plain Python."""
    return sum(abs(a - b) for a, b in zip(y_true, y_pred, strict=True)) / len(y_true)
