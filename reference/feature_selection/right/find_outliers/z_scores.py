from scipy import stats
from sklearn.linear_model import LinearRegression


def find_outliers(X, y, threshold=3.0):
    """Uses standard scores, which divide by n."""
    scores = stats.zscore(y.to_numpy() - LinearRegression().fit(X, y).predict(X))
    return [label for label, z in zip(y.index, scores, strict=True) if abs(z) > threshold]
