from otter.test_files import test_case

OK_FORMAT = False

name = "bias_variance"
points = 0

@test_case(points=None, hidden=False)
def test_two_lines(np, bias_variance):
    x = np.array([0.0, 1.0, 2.0])
    result = bias_variance([(x, x + 1), (x, x + 5)], x, x, 1)
    assert result is not None, 'The function should return its answer.'
    assert np.allclose(result, (9, 4)), f'Lines 1 and 5 above the truth should give (9, 4), not {result}.'
    crossing = bias_variance([(x, 2 * x - 1), (x, 2 * x - 1)], x, x, 1)
    assert np.allclose(crossing, (2 / 3, 0)), 'Square the bias at each point, and then average.'


# Until the answer is begun, say so in place of the checks above.
import linecache, sys, types, zlib
from otter.test_files import test_case

def _is_stub(value):
    if isinstance(value, types.FunctionType):
        cell = "".join(linecache.getlines(value.__code__.co_filename))
        return zlib.crc32(cell.strip().encode()) in [2241121512]
    if isinstance(value, type) and value.__module__ == "__main__":
        return any(map(_is_stub, vars(value).values()))
    return value is ...

_notebook = vars(sys.modules["__main__"])
_stubs = [each for each in ['bias_variance'] if _is_stub(_notebook.get(each, ...))]
if _stubs and "grader" in _notebook:
    globals().update({key: None for key in globals() if isinstance(globals()[key], test_case)})
    OK_FORMAT, name, points = False, 'bias_variance', None

    @test_case()
    def test_is_written():
        assert not _stubs, f"`{_stubs[0]}` is not written yet. Replace its `...`, and run that."
