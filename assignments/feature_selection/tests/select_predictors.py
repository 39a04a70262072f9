from otter.test_files import test_case

OK_FORMAT = False

name = "select_predictors"
points = 0

@test_case(points=None, hidden=False)
def test_oil(select_predictors, market, share_price):
    kept = select_predictors(market.copy(), share_price)
    assert kept is not None, 'The function should return its answer.'
    assert len({'oil_price', 'oil_futures'} & set(kept)) == 1, 'One of the oil columns should stay.'
    assert len(kept) == 2, f'Two predictors should be left, not {kept}.'


# Until the answer is begun, say so in place of the checks above.
import linecache, sys, types, zlib
from otter.test_files import test_case

def _is_stub(value):
    if isinstance(value, types.FunctionType):
        cell = "".join(linecache.getlines(value.__code__.co_filename))
        return zlib.crc32(cell.strip().encode()) in [1510214767]
    if isinstance(value, type) and value.__module__ == "__main__":
        return any(map(_is_stub, vars(value).values()))
    return value is ...

_notebook = vars(sys.modules["__main__"])
_stubs = [each for each in ['select_predictors'] if _is_stub(_notebook.get(each, ...))]
if _stubs and "grader" in _notebook:
    globals().update({key: None for key in globals() if isinstance(globals()[key], test_case)})
    OK_FORMAT, name, points = False, 'select_predictors', None

    @test_case()
    def test_is_written():
        assert not _stubs, f"`{_stubs[0]}` is not written yet. Replace its `...`, and run that."
