from otter.test_files import test_case

OK_FORMAT = False

name = "vif"
points = 0

@test_case(points=None, hidden=False)
def test_two_columns(np, pd, vif):
    factors = vif(pd.DataFrame({'a': [1.0, 2.0, 3.0, 4.0], 'b': [1.0, 3.0, 2.0, 4.0]}))
    assert factors is not None, 'The function should return its answer.'
    assert isinstance(factors, pd.Series), 'Return a Series.'
    assert set(factors.index) == {'a', 'b'}, "The index should hold the columns' names, and no more."
    assert np.allclose(factors, 1 / 0.36), f'R-squared is 0.64, so 2.78 each, not {list(factors)}.'


# Until the answer is begun, say so in place of the checks above.
import linecache, sys, types, zlib
from otter.test_files import test_case

def _is_stub(value):
    if isinstance(value, types.FunctionType):
        cell = "".join(linecache.getlines(value.__code__.co_filename))
        return zlib.crc32(cell.strip().encode()) in [2639633022]
    if isinstance(value, type) and value.__module__ == "__main__":
        return any(map(_is_stub, vars(value).values()))
    return value is ...

_notebook = vars(sys.modules["__main__"])
_stubs = [each for each in ['vif'] if _is_stub(_notebook.get(each, ...))]
if _stubs and "grader" in _notebook:
    globals().update({key: None for key in globals() if isinstance(globals()[key], test_case)})
    OK_FORMAT, name, points = False, 'vif', None

    @test_case()
    def test_is_written():
        assert not _stubs, f"`{_stubs[0]}` is not written yet. Replace its `...`, and run that."
