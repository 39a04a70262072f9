from otter.test_files import test_case

OK_FORMAT = False

name = "plot_residuals"
points = 0

@test_case(points=None, hidden=False)
def test_labelled_axes(plt, plot_residuals, houses, price):
    ax = plot_residuals(houses.copy(), price)
    plt.close('all')
    assert ax is not None, 'The function should return its answer.'
    assert isinstance(ax, plt.Axes), 'Return the Axes: the `ax` of `fig, ax = plt.subplots()`.'
    assert ax.has_data(), 'The Axes should hold the points.'
    across = ax.dataLim.intervalx
    assert list(across) != [price.min(), price.max()], 'Put the fitted values across, not y.'
    assert ax.get_xlabel(), 'Label the x-axis.'
    assert ax.get_ylabel(), 'Label the y-axis.'

