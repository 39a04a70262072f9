from otter.test_files import test_case

OK_FORMAT = False

name = "least_squares_params"
points = 0

@test_case(points=None, hidden=False)
def test_exact_line(np, least_squares_params):
    x = np.array([0.0, 1.0, 2.0, 3.0])
    result = least_squares_params(x, 5 + 2 * x)
    assert result is not None, 'The function should return its answer.'
    assert np.allclose(np.ravel(result), (5, 2)), f'y = 5 + 2x should give (5, 2), not {result}.'


# Until the answer is begun, say so in place of the checks above.
import linecache, sys, types, zlib
from otter.test_files import test_case

def _is_stub(value):
    if isinstance(value, types.FunctionType):
        cell = "".join(linecache.getlines(value.__code__.co_filename))
        return zlib.crc32(cell.strip().encode()) in [2754650437]
    if isinstance(value, type) and value.__module__ == "__main__":
        return any(map(_is_stub, vars(value).values()))
    return value is ...

_notebook = vars(sys.modules["__main__"])
_stubs = [each for each in ['least_squares_params'] if _is_stub(_notebook.get(each, ...))]
if _stubs and "grader" in _notebook:
    globals().update({key: None for key in globals() if isinstance(globals()[key], test_case)})
    OK_FORMAT, name, points = False, 'least_squares_params', None

    @test_case()
    def test_is_written():
        assert not _stubs, f"`{_stubs[0]}` is not written yet. Replace its `...`, and run that."
