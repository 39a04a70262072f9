"""otter's final_grades.csv, for scripts that already read it."""

from pathlib import PurePosixPath

from autograder.gradebook.class_grades import ClassGrades
from autograder.reports.table import Rows


def final_grades(graded: ClassGrades) -> Rows:
    """As in otter, nothing is scaled, late or marked by hand. No score is left empty."""
    scheme, questions = graded.scheme, sorted(graded.scheme.questions)
    rows: Rows = []
    for student, grade in graded.grades.items():
        score = grade.tested()
        share = None if score is None else score / (grade.scheme.maximum() or 1)
        status = (
            "Completed"
            if score is not None
            else grade.result.reason
            if grade.result
            else grade.state.value
        )
        name = _file_name(student, list(graded.reader.files(grade.attempt.submission)))
        rows.append([name, *map(grade.tested, questions), score, share, status])
    return [
        ["file", *questions, "total_points_earned", "percent_correct", "grading_status"],
        ["points-per-question", *map(scheme.maximum, questions), scheme.maximum(), 1, "--"],
        *sorted(rows, key=lambda row: str(row[0])),
    ]


def _file_name(student: str, paths: list[str]) -> str:
    if "__zip_filename__" in paths:  # the mark of `grader.export()`
        return f"{student}.zip"
    return next((path for path in paths if PurePosixPath(path).stem == student), student)
