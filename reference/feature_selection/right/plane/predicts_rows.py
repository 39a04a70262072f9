import numpy as np
from sklearn.linear_model import LinearRegression


def plane(X, y, grid_1, grid_2):
    """Flattens the grid into rows for `predict`."""
    model = LinearRegression().fit(X.to_numpy(), y)
    return model.predict(np.c_[grid_1.ravel(), grid_2.ravel()]).reshape(grid_1.shape)
