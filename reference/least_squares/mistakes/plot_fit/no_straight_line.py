import matplotlib.pyplot as plt


def plot_fit(x, y):
    """The points are there, but no straight line. Plot `beta_0 + beta_1 * x` against `x`."""
    _, ax = plt.subplots()
    ax.scatter(x, y)
    ax.plot(x, y)
    ax.set(xlabel="x", ylabel="y")
    return ax
