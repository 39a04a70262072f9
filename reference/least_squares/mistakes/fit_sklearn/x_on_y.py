from sklearn.linear_model import LinearRegression


def fit_sklearn(x, y):
    """Your model predicts `x` from `y`. `fit` takes the predictors first, then the target."""
    return LinearRegression().fit(y.reshape(-1, 1), x)
