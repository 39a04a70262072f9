"""The commands on the bundled course, which no peer can grade."""

import random
from collections.abc import Iterator
from dataclasses import dataclass

from autograder.course.assignment import Assignment, Course
from autograder.course.samples import filled_in, pick
from autograder.course.variants import answer_variants
from autograder.files import write_whole
from benchmarks.commands import Invalid, autograder, column, scratch
from benchmarks.table import Sizes, duration, print_headings, print_line


@dataclass(frozen=True)
class Handin:
    student: str
    content: bytes
    is_right: bool


def handins(assignment: Assignment, size: int, wrong_share: float) -> Iterator[Handin]:
    """Distinct notebooks, in which that share of the answers are known mistakes."""
    right, mistakes = answer_variants(assignment, "right"), answer_variants(assignment, "mistakes")
    questions = list(dict.fromkeys(each.question for each in right))
    handout, chance = assignment.handout.read_bytes(), random.Random(0)
    for number in range(size):
        wrong = [question for question in questions if chance.random() < wrong_share]
        answers = pick(right, questions, number) | pick(mistakes, wrong, number)
        answers = {name: f"attempt = {number}\n{source}" for name, source in answers.items()}
        yield Handin(f"s{number:04}", filled_in(handout, answers), not wrong)


def print_table(sizes: Sizes) -> None:
    size = sizes.of(50)
    exports = "csv", "xlsx"
    headings = "Assignment", f"`grade`, {size} students", "`verify`", "`release`"
    print_headings([*headings, *(f"`export --to {to}`" for to in exports)])
    with scratch() as folder:
        autograder(folder, "init", ".")
        for assignment in Course.find(folder).assignments(None):
            name = assignment.name
            seconds = [
                _grade(assignment, list(handins(assignment, size, 0.2))),
                autograder(folder, "verify", name),
                autograder(folder, "release", name),
                *(autograder(folder, "export", name, "--to", to) for to in exports),
            ]
            print_line([f"`{name}`", *map(duration, seconds)])


def _grade(assignment: Assignment, group: list[Handin]) -> float:
    folder = assignment.root / "class" / assignment.name
    for handin in group:
        write_whole(folder / f"{handin.student}.ipynb", handin.content)
    seconds = autograder(assignment.root, "grade", assignment.name, str(folder))
    totals, full = (
        column(assignment.results / "grades.csv", "student", c) for c in ("total", "max")
    )
    has_full_marks = {student: total == full[student] for student, total in totals.items()}
    if has_full_marks != {handin.student: handin.is_right for handin in group}:
        raise Invalid(f"On {assignment.name}, not everyone got the deserved score.")
    return seconds
