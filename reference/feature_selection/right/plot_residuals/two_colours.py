import matplotlib.pyplot as plt
from sklearn.linear_model import LinearRegression


def plot_residuals(X, y):
    """Draws the points above and below zero separately."""
    fitted = LinearRegression().fit(X, y).predict(X)
    _, ax = plt.subplots()
    for side in y > fitted, y <= fitted:
        ax.scatter(fitted[side], (y - fitted)[side])
    ax.set(xlabel="fitted", ylabel="residual")
    return ax
