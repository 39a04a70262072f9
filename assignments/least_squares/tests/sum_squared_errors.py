from otter.test_files import test_case

OK_FORMAT = False

name = "sum_squared_errors"
points = 0

@test_case(points=None, hidden=False)
def test_three_errors(np, sum_squared_errors):
    total = sum_squared_errors(np.array([0.0, 1.0, 2.0]), np.array([2.0, 1.0, 5.0]), 1, 2)
    assert total is not None, 'The function should return its answer.'
    assert np.isclose(total, 5), f'Errors of 1, -2 and 0 should give 5, not {total}.'


# Until the answer is begun, say so in place of the checks above.
import linecache, sys, types, zlib
from otter.test_files import test_case

def _is_stub(value):
    if isinstance(value, types.FunctionType):
        cell = "".join(linecache.getlines(value.__code__.co_filename))
        return zlib.crc32(cell.strip().encode()) in [2367952313]
    if isinstance(value, type) and value.__module__ == "__main__":
        return any(map(_is_stub, vars(value).values()))
    return value is ...

_notebook = vars(sys.modules["__main__"])
_stubs = [each for each in ['sum_squared_errors'] if _is_stub(_notebook.get(each, ...))]
if _stubs and "grader" in _notebook:
    globals().update({key: None for key in globals() if isinstance(globals()[key], test_case)})
    OK_FORMAT, name, points = False, 'sum_squared_errors', None

    @test_case()
    def test_is_written():
        assert not _stubs, f"`{_stubs[0]}` is not written yet. Replace its `...`, and run that."
