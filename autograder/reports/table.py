"""Our own sheets: grades.csv, and the whole breakdown. An empty cell is "no score", not zero."""

import csv
import io
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping

from autograder.gradebook.class_grades import ClassGrades
from autograder.gradebook.grade import Grade, GradeState
from autograder.reports.words import points
from autograder.results import printable
from autograder.roster.rows import RosterRow

Rows = list[list[str | float | None]]
REVISION = "revision"


def grades_csv(graded: ClassGrades) -> bytes:
    """A copy of it is the sheet of hand marks, so each row says which revision it shows."""
    questions, is_sheet = graded.scheme.all_questions, bool(graded.scheme.manual)
    ours = ["student", "total", "max", "status", *[REVISION] * is_sheet]
    rows: Rows = [[ours[0], *(_header(name, ours) for name in questions), *ours[1:]]]
    for student, each in graded.grades.items():
        revision = [f"r{each.revision}"] * is_sheet
        rows.append([student, *map(each.score, questions), *_outcome(each), *revision])
    return as_csv(rows)


def _header(question: str, ours: Container[str]) -> str:
    """An otter question is free to be called `total`."""
    return f"{question} (question)" if question in ours else question


def breakdown(
    graded: ClassGrades, roster: Mapping[RosterRow, Grade], absent: Iterable[RosterRow]
) -> Rows:
    """Each member of a team on the roster has a row, and so has everyone who is `absent`."""
    questions = graded.scheme.all_questions
    who = ["student", "name", "id", "submitted", "attempts", "days late"]
    rows: Rows = [[*who, *questions, "earned", "late penalty", "total", "max", "status"]]
    listed = defaultdict(list)
    for row, grade in roster.items():
        listed[grade.student].append((row.name or graded.name(grade), row.first_id))
    for student, each in graded.grades.items():
        source = each.attempt.source
        days = each.lateness.days if source.time else "late" if source.late else None
        penalty = None if each.earned is None or each.lateness.unknown else each.penalty
        scores = *map(each.score, questions), each.earned, penalty, *_outcome(each)
        known_as = " or ".join(source.ids) or next(
            (i for p in graded.owners(each) for i in p.ids), ""
        )
        for name, identifier in listed[student] or [(graded.name(each), known_as)]:
            rows.append([student, name, identifier, each.submitted, each.attempts, days, *scores])
    blanks = [None] * (len(rows[0]) - 4)
    rows += ([str(r), r.name, r.first_id, *blanks, GradeState.DID_NOT_SUBMIT.value] for r in absent)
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
    """Quote a cell that a spreadsheet would run as a formula. otter's `--` is not one."""
    return f"'{cell}" if cell != "--" and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def _outcome(grade: Grade) -> tuple[float | None, float, str]:
    return grade.total, grade.out_of, grade.state.value
