from otter.test_files import test_case

OK_FORMAT = False

name = "collinear_pairs"
points = 0

@test_case(points=None, hidden=False)
def test_one_pair(pd, collinear_pairs):
    X = pd.DataFrame({'a': [1.0, 2.0, 3.0], 'b': [6.0, 4.0, 2.5], 'c': [1.0, 5.0, 1.0]})
    pairs = collinear_pairs(X)
    assert pairs is not None, 'The function should return its answer.'
    assert [sorted(pair) for pair in pairs] == [['a', 'b']], f'Only a and b pair up, not {pairs}.'


# Until the answer is begun, say so in place of the checks above.
import linecache, sys, types, zlib
from otter.test_files import test_case

def _is_stub(value):
    if isinstance(value, types.FunctionType):
        cell = "".join(linecache.getlines(value.__code__.co_filename))
        return zlib.crc32(cell.strip().encode()) in [1570779932]
    if isinstance(value, type) and value.__module__ == "__main__":
        return any(map(_is_stub, vars(value).values()))
    return value is ...

_notebook = vars(sys.modules["__main__"])
_stubs = [each for each in ['collinear_pairs'] if _is_stub(_notebook.get(each, ...))]
if _stubs and "grader" in _notebook:
    globals().update({key: None for key in globals() if isinstance(globals()[key], test_case)})
    OK_FORMAT, name, points = False, 'collinear_pairs', None

    @test_case()
    def test_is_written():
        assert not _stubs, f"`{_stubs[0]}` is not written yet. Replace its `...`, and run that."
