import random


def manual_split(X, y, test_size=0.2, random_state=None):
    """Shuffles with the standard library, and rounds the training count down."""
    rows = list(range(len(X)))
    random.Random(random_state).shuffle(rows)
    cut = int(len(rows) * (1 - test_size))
    train, test = rows[:cut], rows[cut:]
    return X[train], X[test], y[train], y[test]
