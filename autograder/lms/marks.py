"""Hand marks, read from a filled-in copy of grades.csv."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from autograder.errors import UserError
from autograder.gradebook.decisions import MAX_COMMENT, Decision
from autograder.gradebook.standing import ClassResults, Standing
from autograder.lms.interface import has
from autograder.lms.names import without_zeros
from autograder.lms.sheet import Row, Sheet, cell, number, read_sheet
from autograder.reports.table import as_text
from autograder.reports.words import points
from autograder.results import TestSpec, printable


def read_marks(path: Path, graded: ClassResults, marker: str) -> list[Decision]:
    """Those that are new or changed. One fault in the sheet stops them all."""
    if not graded.rubric.manual:
        raise UserError(f"{graded.title} has no questions that are marked by hand.")
    sheet = read_sheet(path, lambda row: has(row, "student"), "has `student`. Copy grades.csv")
    questions = list(_questions(sheet, graded))
    saved = path.stat().st_mtime + 1  # some file systems keep whole seconds
    by_cell = _by_cell(graded)
    marks: dict[tuple[str, str], Decision] = {}
    faults = []
    for line, row in sheet.rows.items():
        student = cell(row, sheet.column("student"))
        for question, column, comments in questions:
            given, comment = cell(row, column), cell(row, comments)
            where = f"{sheet.name}, row {line}, `{question.question}`"
            if not given and not comment:
                continue
            if not (standing := by_cell.get(student)):
                faults.append(f"{where}: nobody called `{student}` has been graded.")
            elif question.question in standing.waiting and _is_superseded(
                sheet, saved, row, standing
            ):
                faults.append(
                    f"{where}: this sheet is from before the attempt that now counts for "
                    f"`{student}`. Mark that one, in a fresh copy of grades.csv."
                )
            elif not given:
                faults.append(f"{where}: a comment needs a mark to go with it.")
            elif (value := number(given)) is None or value > question.points:
                limit = points(question.points)
                faults.append(
                    f"{where}: {given!r} is not a mark. Write a number from 0 to {limit}."
                )
            else:
                mark = _mark(standing, question, value, None if comments is None else comment)
                if marks.setdefault((mark.student, mark.question), mark) != mark:
                    faults.append(f"{where}: `{student}` has another mark further up. Keep one.")
    if faults:
        raise UserError("\n".join([*map(printable, faults), "No marks were stored."]))
    news = (each for each in marks.values() if graded.standings[each.student].is_changed_by(each))
    return [
        replace(each, reason=f"Entered from {printable(path.name)}.", marker=marker)
        for each in news
    ]


def _by_cell(graded: ClassResults) -> dict[str, Standing]:
    """By each thing that a spreadsheet may make of a student, unless it makes that of two."""
    cells = [(c, s) for s in graded.standings for c in {as_text(s), without_zeros(s)}]
    counts = Counter(text for text, _ in cells)
    return {text: graded.standings[s] for text, s in cells if counts[text] == 1} | graded.standings


def _questions(sheet: Sheet, graded: ClassResults) -> Iterator[tuple[TestSpec, int, int | None]]:
    """Each one in the sheet, with the columns of its marks and its comments."""
    headers = [header.casefold() for header in sheet.header]

    def column(title: str) -> int | None:
        if headers.count(title.casefold()) > 1:
            raise UserError(f"{sheet.name} has two columns called `{title}`. Keep one.")
        return headers.index(title.casefold()) if title.casefold() in headers else None

    # A question that has tests too shows their score in its own column.
    titles = {
        each: f"{each.question} mark" if each.question in graded.rubric.questions else each.question
        for each in graded.rubric.manual
    }
    if all(column(title) is None for title in titles.values()):
        raise UserError(f"{sheet.name} needs a column called `{'` or `'.join(titles.values())}`.")
    for question, title in titles.items():
        if (index := column(title)) is not None:
            yield question, index, column(f"{question.question} comment")


def _is_superseded(sheet: Sheet, saved: float, row: Row, standing: Standing) -> bool:
    """A sheet does not say which attempt it was made from, but its age or scores may show it."""
    if standing.attempts == 1:
        return False
    if saved < standing.first_seen.timestamp():
        return True
    shown = {q: number(cell(row, sheet.column(q))) for q in standing.rubric.questions}
    return any(score not in (None, standing.score(q)) for q, score in shown.items())


def _mark(standing: Standing, question: TestSpec, value: float, comment: str | None) -> Decision:
    """grades.csv has no comments, so a sheet without their column leaves them as they are."""
    if comment is None:
        comment = standing.marks.get(question.question, Decision("mark")).comment
    comment = printable(comment, MAX_COMMENT)
    return Decision("mark", *standing.key[1:], question.question, value, comment)
