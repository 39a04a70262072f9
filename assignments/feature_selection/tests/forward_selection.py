from otter.test_files import test_case

OK_FORMAT = False

name = "forward_selection"
points = 0

@test_case(points=None, hidden=False)
def test_forward(forward_selection, houses, price):
    chosen = forward_selection(houses.copy(), price)
    assert chosen is not None, 'The function should return its answer.'
    assert sorted(chosen) == ['age', 'size'], f'Size and age should be chosen, not {chosen}.'
    twins = houses[['size', 'age']].assign(area=houses['size'] + houses['number'] / 100)
    assert len(forward_selection(twins, price)) == 2, 'Add one predictor, and then fit again.'


# Until the answer is begun, say so in place of the checks above.
import linecache, sys, types, zlib
from otter.test_files import test_case

def _is_stub(value):
    if isinstance(value, types.FunctionType):
        cell = "".join(linecache.getlines(value.__code__.co_filename))
        return zlib.crc32(cell.strip().encode()) in [3386962158]
    if isinstance(value, type) and value.__module__ == "__main__":
        return any(map(_is_stub, vars(value).values()))
    return value is ...

_notebook = vars(sys.modules["__main__"])
_stubs = [each for each in ['forward_selection'] if _is_stub(_notebook.get(each, ...))]
if _stubs and "grader" in _notebook:
    globals().update({key: None for key in globals() if isinstance(globals()[key], test_case)})
    OK_FORMAT, name, points = False, 'forward_selection', None

    @test_case()
    def test_is_written():
        assert not _stubs, f"`{_stubs[0]}` is not written yet. Replace its `...`, and run that."
