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


# Until the answer is begun, say so in place of the checks above.
import linecache, sys, types, zlib
from otter.test_files import test_case

def _is_stub(value):
    if isinstance(value, types.FunctionType):
        cell = "".join(linecache.getlines(value.__code__.co_filename))
        return zlib.crc32(cell.strip().encode()) in [4276299094]
    if isinstance(value, type) and value.__module__ == "__main__":
        return any(map(_is_stub, vars(value).values()))
    return value is ...

_notebook = vars(sys.modules["__main__"])
_stubs = [each for each in ['plot_residuals'] if _is_stub(_notebook.get(each, ...))]
if _stubs and "grader" in _notebook:
    globals().update({key: None for key in globals() if isinstance(globals()[key], test_case)})
    OK_FORMAT, name, points = False, 'plot_residuals', None

    @test_case()
    def test_is_written():
        assert not _stubs, f"`{_stubs[0]}` is not written yet. Replace its `...`, and run that."
