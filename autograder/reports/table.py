"""grades.csv."""

import csv
import io

from autograder.gradebook.update import ClassResults
from autograder.reports.words import points


def grades_csv(graded: ClassResults) -> bytes:
    """An empty cell is "no score", which is not zero."""
    questions = graded.rubric.questions
    maximum = points(graded.rubric.maximum())
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow(["student", *map(_as_text, questions), "total", "max", "status"])
    for student, result in graded.results.items():
        scores = [points(result.score(question)) for question in (*questions, None)]
        writer.writerow([_as_text(student), *scores, maximum, result.status])
    return text.getvalue().encode()


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that begins like a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
