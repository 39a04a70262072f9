"""The rows that time `similar`, on notebooks with code and prose of each student's own."""

import csv
import random
import re
from collections.abc import Iterator
from dataclasses import replace

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_raw_cell

from autograder.course.assignment import Course
from autograder.gradebook.book import open_book
from autograder.grading import intake
from autograder.submissions.discovery import discover
from benchmarks import graders, workload
from benchmarks.commands import Invalid, autograder, scratch
from benchmarks.table import Figure, Sizes, duration
from benchmarks.workload import LONG, NAME

_WORDS = [f"word{rank}" for rank in range(1, 3000)]
_FREQUENCIES = [1 / rank for rank in range(1, 3000)]  # Zipf's law
_ESSAY_WORDS = 1000


def similar(sizes: Sizes) -> Iterator[Figure]:
    few, many = sizes.of(200), 10 * sizes.of(200)
    usual, seconds = _timed(few), _timed(many)
    work, ratio = f"`similar` on {many:,} notebooks of 100 cells", seconds / usual
    yield Figure(work, duration(seconds), "", duration(seconds), "60 s", seconds < 60)
    yield Figure(
        "The same, against a tenth of the class",
        duration(seconds),
        f"{duration(usual)} for {few}",
        f"{ratio:.1f}x as long",
        "15x at most",
        ratio <= 15,
    )


def _timed(size: int) -> float:
    """Time the command on a class in which the second student has renamed the first one's work."""
    students = workload.make_class(LONG, size)
    renamed = [re.sub(r"\bslope\b", "gradient", each) for each in students[0].answers]
    students[1] = replace(students[1], answers=renamed)
    with scratch() as folder:
        solution = workload.cells(LONG, LONG.solution, otter=True)
        graders.write_course(folder, [new_raw_cell("# ASSIGNMENT CONFIG"), *solution], "")
        for number, student in enumerate(students):
            cells = workload.cells(LONG, student, otter=True) + _own_cells(max(number, 1))
            workload.write_notebook(folder / "class" / f"{student.name}.ipynb", cells)
        assignment = Course.find(folder).assignment(NAME)
        with open_book(assignment) as book:  # stored, since grading them is not what is timed
            stored = intake.store_files(book, discover([folder / "class"], assignment.signature))
            intake.record_batch(book, stored, "class", "benchmark")
        seconds = autograder(folder, "similar", NAME)
        with (assignment.results / "similar.csv").open() as file:
            first = next(csv.DictReader(file), {})
    if [first.get("student_a"), first.get("student_b")] != [each.name for each in students[:2]]:
        raise Invalid("`similar` did not put the copy first.")
    return seconds


def _own_cells(seed: int) -> list[NotebookNode]:
    words = random.Random(seed).choices(_WORDS, _FREQUENCIES, k=_ESSAY_WORDS + 100)
    code = "\n".join(f'part = homes.{word}("area", bins={n})' for n, word in enumerate(words[:100]))
    return [new_code_cell(code), new_markdown_cell(" ".join(words[100:]))]
