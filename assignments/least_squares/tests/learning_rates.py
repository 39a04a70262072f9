from otter.test_files import test_case

OK_FORMAT = False

name = "learning_rates"
points = 0

@test_case(points=None, hidden=False)
def test_rates_in_order(slow_rate, good_rate, diverging_rate):
    assert ... not in (slow_rate, good_rate, diverging_rate), 'Replace each `...` with a number.'
    assert 0 < slow_rate < good_rate < diverging_rate, 'The rates should be positive and rising.'


# Until the answer is begun, say so in place of the checks above.
import linecache, sys, types, zlib
from otter.test_files import test_case

def _is_stub(value):
    if isinstance(value, types.FunctionType):
        cell = "".join(linecache.getlines(value.__code__.co_filename))
        return zlib.crc32(cell.strip().encode()) in [526828474]
    if isinstance(value, type) and value.__module__ == "__main__":
        return any(map(_is_stub, vars(value).values()))
    return value is ...

_notebook = vars(sys.modules["__main__"])
_stubs = [each for each in ['diverging_rate', 'good_rate', 'slow_rate'] if _is_stub(_notebook.get(each, ...))]
if _stubs and "grader" in _notebook:
    globals().update({key: None for key in globals() if isinstance(globals()[key], test_case)})
    OK_FORMAT, name, points = False, 'learning_rates', None

    @test_case()
    def test_is_written():
        assert not _stubs, f"`{_stubs[0]}` is not written yet. Replace its `...`, and run that."
