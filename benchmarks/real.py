"""Real courses: solved notebooks that hold their otter tests, each graded as a class of 40."""

import json
import math
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from autograder.course.locate import locate
from autograder.files import write_whole, zipped
from benchmarks import table
from benchmarks.commands import CORES, OURS, Invalid, column, run, scratch
from benchmarks.table import Sizes, duration

_TARGET, _EXTRA_SECONDS, _EXTRA_SHARE = 8, 0.1, 0.1
_HEADINGS = [
    "Notebook",
    "autograder",
    "otter",
    "Result",
    "Floor",
    "Each further",
    "Bound",
    "",
    "Scores",
]

_OTTER = """
import json, sys, time
from otter.api import grade_submission
out, *paths = sys.argv[1:]
for path in paths:
    started = time.perf_counter()
    score = grade_submission(path, "autograder.zip", quiet=True).total
with open(out, "w") as file:
    json.dump([score, time.perf_counter() - started], file)
"""
_FLOOR = """
import json, sys, time
from unittest import mock
import matplotlib.pyplot as plt
from IPython.core.interactiveshell import InteractiveShell
plt.switch_backend("agg")
sys.modules["otter"] = mock.Mock()
shell = InteractiveShell.instance()
shell.magics_manager.magics["line"]["matplotlib"] = lambda line: None
shell.showtraceback = lambda *arguments, **options: None
cells = json.load(open(sys.argv[1]))["cells"]
code = [shell.transform_cell("".join(c["source"])) for c in cells if c["cell_type"] == "code"]
for _ in range(2):
    shell.reset()
    started = time.process_time()
    for source in code:
        try:
            exec(source, shell.user_ns)
        except Exception:
            pass
        plt.close("all")
with open(sys.argv[2], "w") as file:
    json.dump(time.process_time() - started, file)
"""


@dataclass(frozen=True)
class _Row:
    ours: float
    otter: float
    floor: float
    further: float  # what one more notebook costs a core
    scores: tuple[float, float]  # ours and otter's

    @property
    def ratio(self) -> float:
        return self.otter / self.ours

    @property
    def cells(self) -> list[str]:
        bound = further_bound(self.floor)
        return [
            *map(duration, (self.ours, self.otter)),
            f"{self.ratio:.1f}x",
            *map(duration, (self.floor, self.further, bound)),
            _verdict(self.further <= bound),
            "same" if math.isclose(*self.scores, abs_tol=0.001) else f"**differ**: {self.scores}",
        ]


def further_bound(floor: float) -> float:
    """The most that one more notebook should cost a core."""
    return floor * (1 + _EXTRA_SHARE) + _EXTRA_SECONDS


def print_table(notebooks: list[Path], sizes: Sizes) -> Iterator[str]:
    """Yield the reason for each notebook that has no figure."""
    table.print_headings(_HEADINGS)
    ratios = []
    for path in notebooks:
        try:
            row = _measure(path, sizes)
        except Invalid as error:
            yield f"{path} has no figure. {error}"
            continue
        ratios.append(row.ratio)
        table.print_line(["/".join(path.parts[-2:]), *row.cells])
    if ratios:
        mean = statistics.geometric_mean(ratios)
        result = f"**{mean:.1f}x**", "", "", f"{_TARGET}x", _verdict(mean >= _TARGET), ""
        table.print_line([f"Geometric mean of {len(ratios)}", "", "", *result])


def _measure(path: Path, sizes: Sizes) -> _Row:
    size = sizes.of(40)
    with scratch() as folder:
        students = _write_class(folder, path, size)
        ours, scores = _ours(folder, students, "whole")
        first, _ = _ours(folder, students[:CORES], "first")
        otter, theirs = _otter(folder, students, sizes.sample)
        if len(scores) != size or len(set(scores)) > 1:
            raise Invalid(f"{size} copies of one notebook scored {scores}.")
        own = floor(folder, students[0])
    return _Row(ours, otter, own, (ours - first) / (size / CORES - 1), (scores[0], theirs))


def _write_class(folder: Path, path: Path, size: int) -> list[Path]:
    """Write a zip with no requirements, and copies of the notebook that differ by a comment."""
    assignment = locate(str(path))
    files = {"otter_config.json": b"{}"}
    for name, test in (assignment.master.tests or {}).items():
        source = test if type(test) is bytes else f"test = {test!r}".encode()
        # otter refuses an older file, which lacks this line. A newer one overrides it.
        files[f"tests/{name.removesuffix('.py')}.py"] = b"OK_FORMAT = True\n" + source
    for name, content in assignment.data.items():
        files[f"files/{name}"] = content
        write_whole(folder / "floor" / name, content)
    write_whole(folder / "autograder.zip", zipped(files))

    document = json.loads(path.read_bytes())
    cell = next(each for each in reversed(document["cells"]) if each["cell_type"] == "code")
    source = "".join(cell["source"])
    students = [folder / "class" / f"student{number}.ipynb" for number in range(size)]
    for student in students:
        cell["source"] = f"{source}\n# {student.stem}"
        write_whole(student, json.dumps(document).encode())
    return students


def _ours(folder: Path, students: list[Path], name: str) -> tuple[float, list[float]]:
    """In a folder of its own, so that it finds no stored result."""
    (own := folder / name).mkdir()
    command = ["python", "-m", "autograder", "grade", "../autograder.zip", "--out", "out"]
    seconds = run(OURS, own, [*command, *map(str, students)])
    return seconds, list(column(own / "out" / "grades.csv", "student", "total").values())


def _otter(folder: Path, students: list[Path], sample: int) -> tuple[float, float]:
    """Return the seconds for the class and the score. The last notebook stands for the rest."""
    shares = [students[core::CORES][:sample] for core in range(CORES)]
    outs = [folder / f"otter{core}.json" for core in range(CORES)]
    commands = [
        ["python", "-c", _OTTER, str(out), *map(str, share)]
        for out, share in zip(outs, shares, strict=True)
    ]
    seconds = run(OURS, folder, *commands)
    scores, lasts = zip(*(json.loads(out.read_text()) for out in outs), strict=True)
    left = (len(students) - sum(map(len, shares))) / CORES
    return seconds + left * statistics.fmean(lasts), scores[0]


def floor(folder: Path, student: Path) -> float:
    """The CPU time of a notebook's own code, once it has been run before in the same process."""
    (folder / "floor").mkdir(exist_ok=True)
    out = folder / "floor.json"
    run(OURS, folder / "floor", ["python", "-c", _FLOOR, str(student), str(out)])
    return float(out.read_text())


def _verdict(is_met: bool) -> str:
    return "met" if is_met else "**missed**"
