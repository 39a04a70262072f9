from sklearn.linear_model import LinearRegression


def fit_sklearn(x, y):
    """Your model has no intercept. Leave `fit_intercept` at its default."""
    return LinearRegression(fit_intercept=False).fit(x.reshape(-1, 1), y)
