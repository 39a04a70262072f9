from otter.test_files import test_case

OK_FORMAT = False

name = "plane"
points = 0

@test_case(points=None, hidden=False)
def test_grid(np, pd, plane):
    X = pd.DataFrame({'a': [0.0, 1.0, 0.0, 2.0], 'b': [0.0, 0.0, 1.0, 3.0]})
    a, b = np.meshgrid([0.0, 1.0, 2.0], [0.0, 1.0])
    heights = plane(X, 5 + 2 * X['a'] - X['b'], a, b)
    assert heights is not None, 'The function should return its answer.'
    assert np.shape(heights) == a.shape, 'The result should have the shape of the grid.'
    assert np.allclose(heights, 5 + 2 * a - b), 'The heights should be those of 5 + 2a - b.'


# Until the answer is begun, say so in place of the checks above.
import linecache, sys, types, zlib
from otter.test_files import test_case

def _is_stub(value):
    if isinstance(value, types.FunctionType):
        cell = "".join(linecache.getlines(value.__code__.co_filename))
        return zlib.crc32(cell.strip().encode()) in [713442649]
    if isinstance(value, type) and value.__module__ == "__main__":
        return any(map(_is_stub, vars(value).values()))
    return value is ...

_notebook = vars(sys.modules["__main__"])
_stubs = [each for each in ['plane'] if _is_stub(_notebook.get(each, ...))]
if _stubs and "grader" in _notebook:
    globals().update({key: None for key in globals() if isinstance(globals()[key], test_case)})
    OK_FORMAT, name, points = False, 'plane', None

    @test_case()
    def test_is_written():
        assert not _stubs, f"`{_stubs[0]}` is not written yet. Replace its `...`, and run that."
