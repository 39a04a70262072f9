import matplotlib.pyplot as plt
import numpy as np


def plot_fit(x, y):
    """Your line uses the intercept as its slope, and the slope as its intercept."""
    beta_0, beta_1 = np.polyfit(x, y, 1)
    _, ax = plt.subplots()
    ax.scatter(x, y)
    ax.plot(x, beta_0 + beta_1 * x)
    ax.set(xlabel="x", ylabel="y")
    return ax
