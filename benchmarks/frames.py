"""The row that sends a large DataFrame across the boundary, timed by a hidden test."""

import json
from collections.abc import Iterator

from nbformat.v4 import new_code_cell

from benchmarks import graders, workload
from benchmarks.commands import Invalid, column, scratch
from benchmarks.table import Figure, Sizes, duration

_ROWS = 1_000_000  # of about 100 bytes each, when pickled
_NOTEBOOK = """\
import numpy as np
import pandas as pd

numbers = np.random.default_rng(0).normal(size=({rows}, 13))
names = [f"customer {{n:08}}" for n in range({rows})]
frames = {{
    "numeric": pd.DataFrame(numbers).add_prefix("x"),
    "mixed": pd.DataFrame(numbers[:, :10]).add_prefix("x").assign(name=names),
}}

def give(kind):
    return frames[kind]

def take(frame):
    return len(frame)

def is_intact(kind, frame):
    return frame.equals(frames[kind])
"""
# It is run on the reference first, so the figures that stay in the file are the student's.
_TESTS = """\
import json, pickle, statistics, timeit
import pytest

def seconds(call):
    return statistics.median(timeit.repeat(call, "gc.enable()", number=1, repeat=3))

@pytest.mark.question("frames")
@pytest.mark.parametrize("kind", ["numeric", "mixed"])
def test_crossing(student, kind):
    frame = student.give(kind)
    assert student.is_intact(kind, frame)
    figures = {
        "bytes": len(pickle.dumps(frame, 5)),
        "pickle": seconds(lambda: pickle.loads(pickle.dumps(frame, 5))),
        "from": seconds(lambda: student.give(kind)),
        "to": seconds(lambda: student.take(frame)),
    }
    with open(f"{kind}.json", "w") as file:
        json.dump(figures, file)
"""


def frames(sizes: Sizes) -> Iterator[Figure]:
    cells = [new_code_cell(_NOTEBOOK.format(rows=sizes.of(_ROWS)))]
    with scratch() as folder:
        graders.write_course(folder, cells, _TESTS)
        workload.write_notebook(folder / "class" / "student.ipynb", cells)
        graders.grade(folder)
        full = column(folder / "out" / "grades.csv", "student", "max")
        if column(folder / "out" / "grades.csv", "student", "total") != full:
            raise Invalid("A DataFrame did not cross the boundary intact.")
        for kind, label in ("numeric", "numbers"), ("mixed", "numbers and text"):
            timings = json.loads((folder / f"{kind}.json").read_text())
            for way in "from", "to":
                ratio = timings[way] / timings["pickle"]
                yield Figure(
                    f"A {timings['bytes'] / 1e6:.0f} MB DataFrame of {label}, {way} the student",
                    duration(timings[way]),
                    f"pickle and unpickle {duration(timings['pickle'])}",
                    f"{ratio:.1f}x as long",
                    "3x at most",
                    ratio <= 3,
                )
