from otter.test_files import test_case

OK_FORMAT = False

name = "backward_elimination"
points = 0

@test_case(points=None, hidden=False)
def test_backward(backward_elimination, houses, price):
    kept = backward_elimination(houses.copy(), price)
    assert kept is not None, 'The function should return its answer.'
    assert sorted(kept) == ['age', 'size'], f'Size and age should be kept, not {kept}.'
    twins = houses[['size', 'age']].assign(area=houses['size'] + houses['number'] / 100)
    assert len(backward_elimination(twins, price)) == 2, 'Drop one predictor, and then fit again.'


# Until the answer is begun, say so in place of the checks above.
import linecache, sys, types, zlib
from otter.test_files import test_case

def _is_stub(value):
    if isinstance(value, types.FunctionType):
        cell = "".join(linecache.getlines(value.__code__.co_filename))
        return zlib.crc32(cell.strip().encode()) in [3640222133]
    if isinstance(value, type) and value.__module__ == "__main__":
        return any(map(_is_stub, vars(value).values()))
    return value is ...

_notebook = vars(sys.modules["__main__"])
_stubs = [each for each in ['backward_elimination'] if _is_stub(_notebook.get(each, ...))]
if _stubs and "grader" in _notebook:
    globals().update({key: None for key in globals() if isinstance(globals()[key], test_case)})
    OK_FORMAT, name, points = False, 'backward_elimination', None

    @test_case()
    def test_is_written():
        assert not _stubs, f"`{_stubs[0]}` is not written yet. Replace its `...`, and run that."
