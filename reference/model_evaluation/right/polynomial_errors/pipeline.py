from sklearn.linear_model import LinearRegression
from sklearn.metrics import root_mean_squared_error
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures


def polynomial_errors(x_train, y_train, x_test, y_test, degree):
    """Uses scikit-learn for the powers, the fit and the error."""
    model = make_pipeline(PolynomialFeatures(degree), LinearRegression())
    model.fit(x_train[:, None], y_train)
    sets = (x_train, y_train), (x_test, y_test)
    return [root_mean_squared_error(y, model.predict(x[:, None])) for x, y in sets]
