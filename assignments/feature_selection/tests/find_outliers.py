from otter.test_files import test_case

OK_FORMAT = False

name = "find_outliers"
points = 0

@test_case(points=None, hidden=False)
def test_one_outlier(np, pd, find_outliers):
    X = pd.DataFrame({'a': np.arange(30.0)}, index=range(100, 130))
    y = 2 * X['a']
    y.loc[115] -= 20
    rows = find_outliers(X, y)
    assert rows is not None, 'The function should return its answer.'
    assert list(rows) == [115], f'Only the row labelled 115 is far off the line, not {rows}.'


# Until the answer is begun, say so in place of the checks above.
import linecache, sys, types, zlib
from otter.test_files import test_case

def _is_stub(value):
    if isinstance(value, types.FunctionType):
        cell = "".join(linecache.getlines(value.__code__.co_filename))
        return zlib.crc32(cell.strip().encode()) in [2143550706]
    if isinstance(value, type) and value.__module__ == "__main__":
        return any(map(_is_stub, vars(value).values()))
    return value is ...

_notebook = vars(sys.modules["__main__"])
_stubs = [each for each in ['find_outliers'] if _is_stub(_notebook.get(each, ...))]
if _stubs and "grader" in _notebook:
    globals().update({key: None for key in globals() if isinstance(globals()[key], test_case)})
    OK_FORMAT, name, points = False, 'find_outliers', None

    @test_case()
    def test_is_written():
        assert not _stubs, f"`{_stubs[0]}` is not written yet. Replace its `...`, and run that."
