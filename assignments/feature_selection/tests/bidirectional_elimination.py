from otter.test_files import test_case

OK_FORMAT = False

name = "bidirectional_elimination"
points = 0

@test_case(points=None, hidden=False)
def test_bidirectional(bidirectional_elimination, houses, price):
    valuation = 3 * houses['size'] - 2 * houses['age'] + houses['number']
    chosen = bidirectional_elimination(houses[['size', 'age']].assign(valuation=valuation), price)
    assert chosen is not None, 'The function should return its answer.'
    assert sorted(chosen) == ['age', 'size'], f'A noisy `valuation` enters first, but should leave once size and age join. Got {chosen}.'


# Until the answer is begun, say so in place of the checks above.
import linecache, sys, types, zlib
from otter.test_files import test_case

def _is_stub(value):
    if isinstance(value, types.FunctionType):
        cell = "".join(linecache.getlines(value.__code__.co_filename))
        return zlib.crc32(cell.strip().encode()) in [3936266101]
    if isinstance(value, type) and value.__module__ == "__main__":
        return any(map(_is_stub, vars(value).values()))
    return value is ...

_notebook = vars(sys.modules["__main__"])
_stubs = [each for each in ['bidirectional_elimination'] if _is_stub(_notebook.get(each, ...))]
if _stubs and "grader" in _notebook:
    globals().update({key: None for key in globals() if isinstance(globals()[key], test_case)})
    OK_FORMAT, name, points = False, 'bidirectional_elimination', None

    @test_case()
    def test_is_written():
        assert not _stubs, f"`{_stubs[0]}` is not written yet. Replace its `...`, and run that."
