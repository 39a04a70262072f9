"""The rows on notebooks of many questions, each of which a test has to call."""

from collections.abc import Iterator
from importlib.util import find_spec

from nbformat.v4 import new_code_cell, new_raw_cell

from benchmarks import graders, workload
from benchmarks.commands import CORES, Invalid, scratch
from benchmarks.real import floor, further_bound
from benchmarks.table import Figure, Sizes, duration

_WORK = "_ = sum(range(1_000_000))\n"
_LIBRARIES = {
    "polars": "import polars\ndata = polars.DataFrame({'x': range(9999)}).sort('x')['x']",
    "pyarrow": "import io, pyarrow.csv\ndata = pyarrow.csv.read_csv(io.BytesIO(b'x\\n1\\n'))",
    "torch": "import torch\ndata = torch.ones(99, 99, requires_grad=True)\ndata.sum().backward()",
}


def many(sizes: Sizes) -> Iterator[Figure]:
    few, lots = (_time("data = []", "", count, 1)[0] for count in (20, 200))
    ratio = lots / few
    yield Figure(
        "One notebook of 200 questions, cold",
        duration(lots),
        f"{duration(few)} for 20",
        f"{ratio:.1f}x as long",
        "10x at most",
        ratio <= 10,
    )


def threads(sizes: Sizes) -> Iterator[Figure]:
    """For those of the libraries that are installed."""
    size = sizes.of(20)
    for library in filter(find_spec, _LIBRARIES):
        whole, own = _time(_LIBRARIES[library], _WORK, 25, size)
        first, _ = _time(_LIBRARIES[library], _WORK, 25, CORES)
        further, bound = (whole - first) / (size / CORES - 1), further_bound(own)
        yield Figure(
            f"{library}, 25 questions, each further notebook on a core",
            duration(further),
            f"floor {duration(own)}",
            f"{further / own:.1f}x as long",
            duration(bound),
            further <= bound,
        )


def _time(preamble: str, work: str, count: int, students: int) -> tuple[float, float]:
    """Return the seconds for a class, and the floor for one notebook if it does any `work`."""
    solution, cells, tests = [new_code_cell(preamble)], [preamble], "import pytest\n"
    for n in range(count):
        answer = f"{work}def q{n}(k): return 0 * len(data) + k + {n}"
        begin, end = new_raw_cell(f"# BEGIN QUESTION\nname: q{n}"), new_raw_cell("# END QUESTION")
        solution += [begin, new_code_cell(answer), end]
        cells += [answer, f"grader.check('q{n}')"]
        tests += f"@pytest.mark.question('q{n}')\n"
        tests += f"def test_{n}(student): assert student.q{n}(1) == {n + 1}\n"
    with scratch() as folder:
        graders.write_course(folder, solution, tests)
        for n in range(students):
            path = folder / "class" / f"student{n}.ipynb"
            workload.write_notebook(path, list(map(new_code_cell, [f"# {n}", *cells])))
        seconds, scores = graders.grade(folder)
        if list(scores.values()) != [count] * students:
            raise Invalid(f"Right answers scored {scores}, out of {count}.")
        return seconds, floor(folder, path) if work else 0
