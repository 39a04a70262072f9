from otter.test_files import test_case

OK_FORMAT = False

name = "mae"
points = 0

@test_case(points=None, hidden=False)
def test_mae(np, mae):
    error = mae(np.array([2.0, 3.0]), np.array([1.0, 10.0]))
    assert error is not None, 'The function should return its answer.'
    assert np.isclose(error, 4), f'Errors of 1 and -7 should give 4, not {error}.'


# Until the answer is begun, say so in place of the checks above.
import linecache, sys, types, zlib
from otter.test_files import test_case

def _is_stub(value):
    if isinstance(value, types.FunctionType):
        cell = "".join(linecache.getlines(value.__code__.co_filename))
        return zlib.crc32(cell.strip().encode()) in [3739590975]
    if isinstance(value, type) and value.__module__ == "__main__":
        return any(map(_is_stub, vars(value).values()))
    return value is ...

_notebook = vars(sys.modules["__main__"])
_stubs = [each for each in ['mae'] if _is_stub(_notebook.get(each, ...))]
if _stubs and "grader" in _notebook:
    globals().update({key: None for key in globals() if isinstance(globals()[key], test_case)})
    OK_FORMAT, name, points = False, 'mae', None

    @test_case()
    def test_is_written():
        assert not _stubs, f"`{_stubs[0]}` is not written yet. Replace its `...`, and run that."
