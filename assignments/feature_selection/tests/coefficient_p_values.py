from otter.test_files import test_case

OK_FORMAT = False

name = "coefficient_p_values"
points = 0

@test_case(points=None, hidden=False)
def test_six_rows(np, pd, coefficient_p_values):
    X = pd.DataFrame({'a': [1.0, 2.0, 3.0, 4.0, 5.0, 6.0], 'b': [1.0, 0.0, 0.0, 1.0, 1.0, 0.0]})
    p = coefficient_p_values(X, pd.Series([3.0, 5.0, 4.0, 8.0, 7.0, 9.0]))
    assert p is not None, 'The function should return its answer.'
    assert isinstance(p, pd.Series), 'Return a Series.'
    assert set(p.index) == {'a', 'b'}, "The index should hold the predictors' names, and no more."
    assert np.allclose(p[['a', 'b']], [0.0331, 0.7387], atol=0.0001), f'Expected about [0.0331, 0.7387], not {list(p)}.'


# Until the answer is begun, say so in place of the checks above.
import linecache, sys, types, zlib
from otter.test_files import test_case

def _is_stub(value):
    if isinstance(value, types.FunctionType):
        cell = "".join(linecache.getlines(value.__code__.co_filename))
        return zlib.crc32(cell.strip().encode()) in [543122261]
    if isinstance(value, type) and value.__module__ == "__main__":
        return any(map(_is_stub, vars(value).values()))
    return value is ...

_notebook = vars(sys.modules["__main__"])
_stubs = [each for each in ['coefficient_p_values'] if _is_stub(_notebook.get(each, ...))]
if _stubs and "grader" in _notebook:
    globals().update({key: None for key in globals() if isinstance(globals()[key], test_case)})
    OK_FORMAT, name, points = False, 'coefficient_p_values', None

    @test_case()
    def test_is_written():
        assert not _stubs, f"`{_stubs[0]}` is not written yet. Replace its `...`, and run that."
