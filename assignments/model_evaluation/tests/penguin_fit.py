from otter.test_files import test_case

OK_FORMAT = False

name = "penguin_fit"
points = 0

@test_case(points=None, hidden=False)
def test_penguin_fit(X_train, X_test, y_test, model, test_r2):
    assert hasattr(model, 'coef_'), '`model` should be a fitted LinearRegression.'
    assert X_train is not None, 'Call the parts X_train, X_test, y_train and y_test.'
    assert (len(X_train), len(X_test)) == (266, 67), 'There should be 266 and 67 rows.'
    assert test_r2 is not ..., 'Set `test_r2`.'
    assert abs(test_r2 - model.score(X_test, y_test)) < 1e-06, 'Score the model on the test rows.'
    assert 0.7 < test_r2 < 0.9, f'`test_r2` should be between 0.7 and 0.9, not {test_r2}.'


# Until the answer is begun, say so in place of the checks above.
import linecache, sys, types, zlib
from otter.test_files import test_case

def _is_stub(value):
    if isinstance(value, types.FunctionType):
        cell = "".join(linecache.getlines(value.__code__.co_filename))
        return zlib.crc32(cell.strip().encode()) in [3651252691]
    if isinstance(value, type) and value.__module__ == "__main__":
        return any(map(_is_stub, vars(value).values()))
    return value is ...

_notebook = vars(sys.modules["__main__"])
_stubs = [each for each in ['X_test', 'X_train', 'model', 'test_r2', 'y_test'] if _is_stub(_notebook.get(each, ...))]
if _stubs and "grader" in _notebook:
    globals().update({key: None for key in globals() if isinstance(globals()[key], test_case)})
    OK_FORMAT, name, points = False, 'penguin_fit', None

    @test_case()
    def test_is_written():
        assert not _stubs, f"`{_stubs[0]}` is not written yet. Replace its `...`, and run that."
