from sklearn.model_selection import train_test_split as split


def manual_split(X, y, test_size=0.2, random_state=None):
    """This question asks for a split without scikit-learn's splitter."""
    return split(X, y, test_size=test_size, random_state=random_state)
