from sklearn.linear_model import LinearRegression


def fit_sklearn(x, y):
    """Makes a column of the target too."""
    model = LinearRegression()
    model.fit(x[:, None], y[:, None])
    return model
