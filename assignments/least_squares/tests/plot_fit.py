from otter.test_files import test_case

OK_FORMAT = False

name = "plot_fit"
points = 0

@test_case(points=None, hidden=False)
def test_labelled_axes(np, plt, plot_fit):
    ax = plot_fit(np.array([0.0, 1.0, 2.0]), np.array([1.0, 4.0, 5.0]))
    plt.close('all')
    assert ax is not None, 'The function should return its answer.'
    assert isinstance(ax, plt.Axes), 'Return the Axes: the `ax` of `fig, ax = plt.subplots()`.'
    assert len(ax.lines) + len(ax.collections) >= 2, 'The Axes should hold points and a line.'
    assert ax.get_xlabel(), 'Label the x-axis.'
    assert ax.get_ylabel(), 'Label the y-axis.'

