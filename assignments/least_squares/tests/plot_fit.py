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


# Until the answer is begun, say so in place of the checks above.
import linecache, sys, types, zlib
from otter.test_files import test_case

def _is_stub(value):
    if isinstance(value, types.FunctionType):
        cell = "".join(linecache.getlines(value.__code__.co_filename))
        return zlib.crc32(cell.strip().encode()) in [2445464648]
    if isinstance(value, type) and value.__module__ == "__main__":
        return any(map(_is_stub, vars(value).values()))
    return value is ...

_notebook = vars(sys.modules["__main__"])
_stubs = [each for each in ['plot_fit'] if _is_stub(_notebook.get(each, ...))]
if _stubs and "grader" in _notebook:
    globals().update({key: None for key in globals() if isinstance(globals()[key], test_case)})
    OK_FORMAT, name, points = False, 'plot_fit', None

    @test_case()
    def test_is_written():
        assert not _stubs, f"`{_stubs[0]}` is not written yet. Replace its `...`, and run that."
