"""Makes a public check say "not written yet" while its answer is still the handout's stub.

Otherwise the first thing that a student sees is the TypeError that `...` or `None` causes. Students
have only otter, so the code for this is appended to each test file in the handout.
"""

import re
import zlib

from autograder.course.cell_code import bound_names
from autograder.course.formats.otter.solution_marks import marked_statements, strip
from autograder.notebook import Cell

_GUARD = """
# Until the answer is begun, say so in place of the checks above.
import linecache, sys, types, zlib
from otter.test_files import test_case

def _is_stub(value):
    if isinstance(value, types.FunctionType):
        cell = "".join(linecache.getlines(value.__code__.co_filename))
        return zlib.crc32(cell.strip().encode()) in {checksums}
    if isinstance(value, type) and value.__module__ == "__main__":
        return any(map(_is_stub, vars(value).values()))
    return value is ...

_notebook = vars(sys.modules["__main__"])
_stubs = [each for each in {names} if _is_stub(_notebook.get(each, {missing}))]
if _stubs and "grader" in _notebook:
    globals().update({{key: None for key in globals() if isinstance(globals()[key], test_case)}})
    OK_FORMAT, name, points = False, {question!r}, None

    @test_case()
    def test_is_written():
        assert not _stubs, f"`{{_stubs[0]}}` is not written yet. Replace its `...`, and run that."
"""


def guarded(test_file: bytes, question: str, answer_cells: list[Cell]) -> bytes:
    """Return the test file, with a guard for the answers that it tests."""
    text = test_file.decode()
    sources = [cell.source for cell in answer_cells if cell.kind == "code"]
    # otter passes None for a parameter that the notebook lacks. A doctest's NameError says enough.
    parameters = re.findall(r"^def \w+\((.*)\):", text, re.MULTILINE)
    tested = set(re.findall(r"\w+", " ".join(parameters) or text.replace("\\n", " ")))
    statements = [each for source in sources for each in marked_statements(source)]
    names = sorted(tested & {name for each in statements for name in bound_names(each)})
    if not names:
        return test_file
    guard = _GUARD.format(
        question=question,
        names=names,
        missing="..." if parameters else "None",
        checksums=[zlib.crc32(strip(source).strip().encode()) for source in sources],
    )
    return (text + guard).encode()
