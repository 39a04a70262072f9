from otter.test_files import test_case

OK_FORMAT = False

name = "gradient_descent"
points = 0

@test_case(points=None, hidden=False)
def test_steps(np, gradient_descent):
    x = np.array([0.0, 1.0, 2.0])
    first = gradient_descent(x, 1 + 3 * x, 0.1, 1)
    assert first is not None, 'The function should return its answer.'
    assert any((np.allclose(np.ravel(first), step) for step in [(0.8, 1.2), (0.4, 0.6)])), f'On x = [0, 1, 2] and y = [1, 4, 7], one step at rate 0.1 should give (0.8, 1.2), or (0.4, 0.6) with 1/n, not {np.ravel(first)}.'
    last = gradient_descent(x, 1 + 3 * x, 0.1, 1000)
    assert np.allclose(np.ravel(last), (1, 3), atol=0.01), f'It should reach (1, 3), not {last}.'


# Until the answer is begun, say so in place of the checks above.
import linecache, sys, types, zlib
from otter.test_files import test_case

def _is_stub(value):
    if isinstance(value, types.FunctionType):
        cell = "".join(linecache.getlines(value.__code__.co_filename))
        return zlib.crc32(cell.strip().encode()) in [3764290916]
    if isinstance(value, type) and value.__module__ == "__main__":
        return any(map(_is_stub, vars(value).values()))
    return value is ...

_notebook = vars(sys.modules["__main__"])
_stubs = [each for each in ['gradient_descent'] if _is_stub(_notebook.get(each, ...))]
if _stubs and "grader" in _notebook:
    globals().update({key: None for key in globals() if isinstance(globals()[key], test_case)})
    OK_FORMAT, name, points = False, 'gradient_descent', None

    @test_case()
    def test_is_written():
        assert not _stubs, f"`{_stubs[0]}` is not written yet. Replace its `...`, and run that."
