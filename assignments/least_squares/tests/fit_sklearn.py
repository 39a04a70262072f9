from otter.test_files import test_case

OK_FORMAT = False

name = "fit_sklearn"
points = 0

@test_case(points=None, hidden=False)
def test_fitted_model(np, fit_sklearn):
    x = np.array([0.0, 1.0, 2.0, 3.0])
    model = fit_sklearn(x, 5 + 2 * x)
    assert model is not None, 'The function should return its answer.'
    assert hasattr(model, 'coef_'), 'Return the model itself, after calling its `fit`.'
    assert np.allclose(model.coef_, 2), f'The slope of y = 5 + 2x is 2, not {model.coef_}.'


# Until the answer is begun, say so in place of the checks above.
import linecache, sys, types, zlib
from otter.test_files import test_case

def _is_stub(value):
    if isinstance(value, types.FunctionType):
        cell = "".join(linecache.getlines(value.__code__.co_filename))
        return zlib.crc32(cell.strip().encode()) in [4145738539]
    if isinstance(value, type) and value.__module__ == "__main__":
        return any(map(_is_stub, vars(value).values()))
    return value is ...

_notebook = vars(sys.modules["__main__"])
_stubs = [each for each in ['fit_sklearn'] if _is_stub(_notebook.get(each, ...))]
if _stubs and "grader" in _notebook:
    globals().update({key: None for key in globals() if isinstance(globals()[key], test_case)})
    OK_FORMAT, name, points = False, 'fit_sklearn', None

    @test_case()
    def test_is_written():
        assert not _stubs, f"`{_stubs[0]}` is not written yet. Replace its `...`, and run that."
