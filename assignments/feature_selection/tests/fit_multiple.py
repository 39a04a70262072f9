from otter.test_files import test_case

OK_FORMAT = False

name = "fit_multiple"
points = 0

@test_case(points=None, hidden=False)
def test_exact_plane(np, pd, fit_multiple):
    X = pd.DataFrame({'a': [0.0, 1.0, 0.0, 2.0], 'b': [0.0, 0.0, 1.0, 3.0]})
    fit = fit_multiple(X, 5 + 2 * X['a'] - X['b'])
    assert fit is not None, 'The function should return its answer.'
    assert len(fit) == 2, 'Return two things: the intercept, and an array of coefficients.'
    assert np.allclose(np.append(*fit), (5, 2, -1)), f'5 + 2a - b is (5, [2, -1]), not {fit}.'


# Until the answer is begun, say so in place of the checks above.
import linecache, sys, types, zlib
from otter.test_files import test_case

def _is_stub(value):
    if isinstance(value, types.FunctionType):
        cell = "".join(linecache.getlines(value.__code__.co_filename))
        return zlib.crc32(cell.strip().encode()) in [2545293772]
    if isinstance(value, type) and value.__module__ == "__main__":
        return any(map(_is_stub, vars(value).values()))
    return value is ...

_notebook = vars(sys.modules["__main__"])
_stubs = [each for each in ['fit_multiple'] if _is_stub(_notebook.get(each, ...))]
if _stubs and "grader" in _notebook:
    globals().update({key: None for key in globals() if isinstance(globals()[key], test_case)})
    OK_FORMAT, name, points = False, 'fit_multiple', None

    @test_case()
    def test_is_written():
        assert not _stubs, f"`{_stubs[0]}` is not written yet. Replace its `...`, and run that."
