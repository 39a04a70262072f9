"""grades.csv."""

import csv
import io

from autograder.gradebook.update import ClassResults
from autograder.reports.words import points


def grades_csv(graded: ClassResults) -> bytes:
    """An empty cell is "no score", which is not zero."""
    rubric = graded.rubric
    questions = list(dict.fromkeys([*rubric.questions, *(each.question for each in rubric.manual)]))
    tested = set(rubric.questions)
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow(["student", *map(_as_text, questions), "total", "max", "status"])
    for student, result in graded.results.items():
        scores = [result.score(each) if each in tested else None for each in questions]
        numbers = map(points, [*scores, rubric.total(result), rubric.out_of])
        writer.writerow([_as_text(student), *numbers, rubric.status(result)])
    return text.getvalue().encode()


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that begins like a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
