"""otter's final_grades.csv, for scripts that already read it."""

from pathlib import PurePosixPath

from autograder.gradebook.standing import ClassResults
from autograder.reports.table import Rows


def final_grades(graded: ClassResults) -> Rows:
    """As in otter, there is no scaling, lateness or hand mark. Unlike it, no score is no zero."""
    rubric, questions = graded.rubric, sorted(graded.rubric.questions)
    rows: Rows = []
    for student, standing in graded.standings.items():
        result, score = standing.result, standing.tested()
        share = None if score is None else score and score / rubric.maximum()
        status = result.reason if score is None else "Completed"
        name = _file_name(student, list(graded.shelf.files(standing.key)))
        rows.append([name, *map(standing.tested, questions), score, share, status])
    return [
        ["file", *questions, "total_points_earned", "percent_correct", "grading_status"],
        ["points-per-question", *map(rubric.maximum, questions), rubric.maximum(), 1, "--"],
        *sorted(rows, key=lambda row: str(row[0])),
    ]


def _file_name(student: str, paths: list[str]) -> str:
    if "__zip_filename__" in paths:  # the mark of `grader.export()`
        return f"{student}.zip"
    return next((path for path in paths if PurePosixPath(path).stem == student), student)
