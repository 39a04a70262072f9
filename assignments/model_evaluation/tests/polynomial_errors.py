from otter.test_files import test_case

OK_FORMAT = False

name = "polynomial_errors"
points = 0

@test_case(points=None, hidden=False)
def test_parabola(np, polynomial_errors):
    x = np.array([-1.0, 0.0, 1.0, 2.0])
    errors = polynomial_errors(x, x ** 2, x, x ** 2 + 3, 2)
    assert errors is not None, 'The function should return its answer.'
    assert np.allclose(errors, (0, 3), atol=1e-06), f'An exact fit, with test points 3 above it, should give (0, 3), not {errors}.'


# Until the answer is begun, say so in place of the checks above.
import linecache, sys, types, zlib
from otter.test_files import test_case

def _is_stub(value):
    if isinstance(value, types.FunctionType):
        cell = "".join(linecache.getlines(value.__code__.co_filename))
        return zlib.crc32(cell.strip().encode()) in [534221191]
    if isinstance(value, type) and value.__module__ == "__main__":
        return any(map(_is_stub, vars(value).values()))
    return value is ...

_notebook = vars(sys.modules["__main__"])
_stubs = [each for each in ['polynomial_errors'] if _is_stub(_notebook.get(each, ...))]
if _stubs and "grader" in _notebook:
    globals().update({key: None for key in globals() if isinstance(globals()[key], test_case)})
    OK_FORMAT, name, points = False, 'polynomial_errors', None

    @test_case()
    def test_is_written():
        assert not _stubs, f"`{_stubs[0]}` is not written yet. Replace its `...`, and run that."
