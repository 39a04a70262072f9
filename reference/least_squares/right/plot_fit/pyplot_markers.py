import matplotlib.pyplot as plt
import numpy as np


def plot_fit(x, y):
    """Uses pyplot alone, and `plot` for the markers too."""
    plt.figure()
    plt.plot(x, y, "o")
    plt.plot(x, np.polyval(np.polyfit(x, y, 1), x), "r--")
    plt.xlabel("predictor")
    plt.ylabel("target")
    return plt.gca()
