from otter.test_files import test_case

OK_FORMAT = False

name = "manual_split"
points = 0

@test_case(points=None, hidden=False)
def test_ten_rows(np, manual_split):
    X, y = (np.arange(20).reshape(10, 2), np.arange(10))
    parts = manual_split(X, y, test_size=0.3, random_state=1)
    assert parts is not None, 'The function should return its answer.'
    X_train, X_test, y_train, y_test = map(np.asarray, parts)
    assert abs(len(X_test) - 3) <= 1, 'Three of ten rows, give or take one, belong in X_test.'
    assert sorted([*y_train, *y_test]) == list(y), 'Each row belongs in exactly one of the sets.'
    assert list(X_train[:, 0]) == list(2 * y_train), 'Each row should keep its own target.'
    again = [list(manual_split(X, y, test_size=0.3, random_state=seed)[3]) for seed in range(6)]
    assert again[1] == list(y_test), 'The same seed should give the same split.'
    assert any((other != again[0] for other in again)), 'Different seeds should shuffle differently.'


# Until the answer is begun, say so in place of the checks above.
import linecache, sys, types, zlib
from otter.test_files import test_case

def _is_stub(value):
    if isinstance(value, types.FunctionType):
        cell = "".join(linecache.getlines(value.__code__.co_filename))
        return zlib.crc32(cell.strip().encode()) in [2375479096]
    if isinstance(value, type) and value.__module__ == "__main__":
        return any(map(_is_stub, vars(value).values()))
    return value is ...

_notebook = vars(sys.modules["__main__"])
_stubs = [each for each in ['manual_split'] if _is_stub(_notebook.get(each, ...))]
if _stubs and "grader" in _notebook:
    globals().update({key: None for key in globals() if isinstance(globals()[key], test_case)})
    OK_FORMAT, name, points = False, 'manual_split', None

    @test_case()
    def test_is_written():
        assert not _stubs, f"`{_stubs[0]}` is not written yet. Replace its `...`, and run that."
