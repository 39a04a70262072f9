"""Our own sheets: grades.csv, and the whole breakdown. An empty cell is "no score", not zero."""

import csv
import io
from collections.abc import Iterable

from autograder.gradebook.standing import ClassResults, Standing
from autograder.reports.words import points
from autograder.results import printable

Rows = list[list[str | float | None]]


def grades_csv(graded: ClassResults) -> bytes:
    questions = graded.rubric.all_questions
    ours = "student", "total", "max", "status"  # which an otter question is free to be called
    titles = [f"{name} (question)" if name in ours else name for name in questions]
    rows: Rows = [[ours[0], *titles, *ours[1:]]]
    for student, each in graded.standings.items():
        rows.append([student, *map(each.score, questions), *_outcome(each)])
    return as_csv(rows)


def breakdown(graded: ClassResults, absent: Iterable[str] = ()) -> Rows:
    """`absent` are on the roster, and sent nothing."""
    questions = graded.rubric.all_questions
    who = ["student", "name", "id", "submitted", "attempts", "days late"]
    rows: Rows = [[*who, *questions, "earned", "late penalty", "total", "max", "status"]]
    for student, each in graded.standings.items():
        origin = each.origin
        days = each.lateness.days if origin.time else "late" if origin.late else None
        about = student, origin.name, " or ".join(origin.ids), each.submitted, each.attempts, days
        penalty = None if each.earned is None or each.lateness.unknown else each.penalty
        rows.append([*about, *map(each.score, questions), each.earned, penalty, *_outcome(each)])
    rows += ([name, *[None] * (len(rows[0]) - 2), "did not submit"] for name in absent)
    return rows


def as_csv(rows: Rows) -> bytes:
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(
        [as_text(cell) if isinstance(cell, str) else points(cell) for cell in row] for row in rows
    )
    return text.getvalue().encode()


def as_xlsx(rows: Rows) -> bytes:
    from openpyxl import Workbook  # slow to import
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet("Grades")
    sheet.freeze_panes = "B2"
    sheet.column_dimensions["A"].width = sheet.column_dimensions["B"].width = 28

    def text(value: str) -> object:
        cell = WriteOnlyCell(sheet, printable(value))
        cell.data_type = "s"  # never a formula
        return cell

    for row in rows:
        sheet.append([text(cell) if isinstance(cell, str) else cell for cell in row])
    book.save(content := io.BytesIO())
    return content.getvalue()


def as_text(cell: str) -> str:
    """A spreadsheet would run a cell that begins like a formula. `--` is otter's, and is none."""
    return f"'{cell}" if cell != "--" and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def _outcome(standing: Standing) -> tuple[float | None, float, str]:
    return standing.total, standing.out_of, str(standing.status)
