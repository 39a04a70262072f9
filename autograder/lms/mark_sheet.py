"""Reads hand marks from a filled-in copy of grades.csv.

Each row names the revision of the grade that it was made from. A cell is an edit only if it
differs from that revision, so an old copy cannot take back what was marked since.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder.errors import UserError
from autograder.gradebook.adjustments import MAX_COMMENT, Adjustment, Mark
from autograder.gradebook.book import AssignmentBook
from autograder.gradebook.class_grades import ClassGrades
from autograder.gradebook.grade import Grade
from autograder.gradebook.student_work import StudentWork
from autograder.lms.interface import has
from autograder.reports.table import REVISION, as_text
from autograder.reports.words import counted, points
from autograder.results import TestSpec, printable
from autograder.roster.names import without_zeros
from autograder.roster.spreadsheet import Sheet, cell, number, read_sheet

_FRESH_COPY = "a fresh copy of grades.csv"


class _Fault(Exception):
    """One cell cannot be used, so nothing in the sheet is."""


class _Superseded(Exception):
    """One cell holds a mark that was stored earlier and has been replaced."""


@dataclass(frozen=True)
class _Cell:
    where: str
    student: str
    question: TestSpec
    given: str
    comment: str | None  # None if the sheet has no column for it
    revision: str


@dataclass
class SheetMarks:
    marks: dict[tuple[int, str], Mark] = field(default_factory=dict)  # by sender and question
    superseded: list[str] = field(default_factory=list)


def store_marks(book: AssignmentBook, path: Path, actor: str) -> SheetMarks:
    """Store the marks that are new or changed. One fault in the sheet stops them all."""
    sheet = read_sheet(path, lambda row: has(row, "student"), "has `student`. Copy grades.csv")
    with book.gradebook.db.transaction():
        graded = book.grades()
        if not graded.scheme.manual:
            raise UserError(f"{graded.title} has no questions that are marked by hand, or no work.")
        found = _Comparer(book, graded, sheet, path).marks()
        if found.marks:
            adjustments: list[tuple[int, Adjustment]] = [
                (s, m) for (s, _), m in found.marks.items()
            ]
            summary = f"Entered {counted(len(adjustments), 'mark')} from {path.name}"
            book.adjust(adjustments, summary, actor)
    return found


class _Comparer:
    """Compares each cell with the grade that its row was made from, and with today's."""

    def __init__(self, book: AssignmentBook, graded: ClassGrades, sheet: Sheet, path: Path) -> None:
        self._path, self._reader = printable(str(path.resolve())), book.reader
        self._cells = list(_cells(sheet, graded))
        self._grades = _by_cell_text(graded)
        self._work = {each.student: each for each in book.work().students if each.attempts}
        self._bases = book.history.load(_revision(each.revision) for each in self._cells)

    def marks(self) -> SheetMarks:
        found, faults, seen = SheetMarks(), [], dict[tuple[int, str], object]()
        for each in self._cells:
            try:
                grade, mark = self._read(each)
                key = grade.attempt.sender, mark.question
                if seen.setdefault(key, mark) != mark:
                    raise _Fault(f"`{each.student}` has another mark further up. Keep one.")
                if self._is_edit(each, grade, mark):
                    found.marks[key] = mark
            except _Fault as fault:
                faults.append(f"{each.where}: {fault}")
            except _Superseded as note:
                found.superseded.append(f"{each.student}, `{each.question.question}`: {note}")
        if faults:
            raise UserError("\n".join([*map(printable, faults), "No marks were stored."]))
        return found

    def _read(self, each: _Cell) -> tuple[Grade, Mark]:
        if not (grade := self._grades.get(each.student)):
            raise _Fault(f"nobody called `{each.student}` has been graded.")
        if not each.given:
            raise _Fault("a comment needs a mark to go with it.")
        if (value := number(each.given)) is None:
            raise _not_a_mark(each)
        name, old = each.question.question, grade.marks.get(each.question.question)
        # grades.csv has no comments, so a sheet without their column leaves them as they are.
        comment = (old.comment if old else "") if each.comment is None else each.comment
        maximum, comment = each.question.points, printable(comment, MAX_COMMENT)
        mark = Mark(
            grade.attempt.submission, name, value, maximum, comment, self._path, each.revision
        )
        if old and old.points == value:  # so only the comment is new, and its items stay
            mark = replace(
                mark, items=old.items, start=old.start, is_start_typed=old.is_start_typed
            )
        return grade, mark

    def _is_edit(self, each: _Cell, grade: Grade, mark: Mark) -> bool:
        current, base = grade.marks.get(mark.question), self._base(each, grade)
        if current and _says_the_same(each, mark, current):
            return False
        shown = base.marks.get(mark.question) if base else None
        if shown and _says_the_same(each, mark, shown):
            return False
        work = self._work[grade.student]
        earlier = [e.adjustment for e in work.adjustments if isinstance(e.adjustment, Mark)]
        for old in earlier:
            is_from_copy = old.sheet_revision == each.revision or not base
            if old.question == mark.question and is_from_copy and _says_the_same(each, mark, old):
                raise _Superseded(
                    f"{points(mark.points)} was entered before, and no longer counts."
                )
        if mark.points > mark.out_of:
            raise _not_a_mark(each)
        self._check_same_question(each, grade, base, work)
        if base and current and current != shown and not _is_from_same_copy(current, mark):
            raise _Fault(
                f"it has been given {points(current.points)} since this sheet was made. "
                f"Clear the cell to keep that, or change it in {_FRESH_COPY}."
            )
        return True

    def _base(self, each: _Cell, grade: Grade) -> Grade | None:
        if not each.revision:
            return None
        base = self._bases.get(_revision(each.revision))
        if not base or set(base.senders).isdisjoint(grade.senders):
            raise _Fault(f"this row was not made from a grade of theirs here. Use {_FRESH_COPY}.")
        return base

    def _check_same_question(
        self, each: _Cell, grade: Grade, base: Grade | None, work: StudentWork
    ) -> None:
        """Refuse a mark that may have been given to another answer, or out of another maximum."""
        name, maximum = each.question.question, each.question.points
        if base and any(q.question == name and q.points != maximum for q in base.scheme.manual):
            raise _Fault(f"its maximum has changed since this sheet was made. Use {_FRESH_COPY}.")
        read = [base.attempt] if base else work.eligible
        others = {attempt.submission for attempt in read} - {grade.attempt.submission}
        now = self._reader.answer_hash(grade.attempt.submission, name) if others else ""
        if any(self._reader.answer_hash(other, name) != now for other in others):
            made = "is from before" if base else f"has no `{REVISION}` to show that it is about"
            raise _Fault(
                f"this sheet {made} the attempt that now counts for `{each.student}`. "
                f"Mark that one, in {_FRESH_COPY}."
            )


def _says_the_same(each: _Cell, mark: Mark, other: Mark) -> bool:
    is_same_comment = each.comment is None or mark.comment == other.comment
    return mark.points == round(other.points, 4) and is_same_comment


def _is_from_same_copy(a: Mark, b: Mark) -> bool:
    return (a.sheet, a.sheet_revision) == (b.sheet, b.sheet_revision)


def _not_a_mark(each: _Cell) -> _Fault:
    limit = points(each.question.points)
    return _Fault(f"{each.given!r} is not a mark. Write a number from 0 to {limit}.")


def _revision(text: str) -> int:
    found = re.fullmatch(r"[rR](\d{1,15})", text)
    return int(found[1]) if found else 0


def _by_cell_text(graded: ClassGrades) -> dict[str, Grade]:
    """Return grades by each thing that a spreadsheet may make of their student, if of no other."""
    cells = [(text, s) for s in graded.grades for text in {as_text(s), without_zeros(s)}]
    counts = Counter(text for text, _ in cells)
    return {text: graded.grades[s] for text, s in cells if counts[text] == 1} | graded.grades


def _cells(sheet: Sheet, graded: ClassGrades) -> Iterator[_Cell]:
    """Yield each cell of marks that has a mark or a comment."""
    questions = list(_question_columns(sheet, graded))
    students, revisions = sheet.column("student"), sheet.column(REVISION)
    for line, row in sheet.rows.items():
        for question, marks, comments in questions:
            if cell(row, marks) or cell(row, comments):
                yield _Cell(
                    f"{sheet.name}, row {line}, `{question.question}`",
                    cell(row, students),
                    question,
                    cell(row, marks),
                    None if comments is None else cell(row, comments),
                    cell(row, revisions).lower(),
                )


def _question_columns(
    sheet: Sheet, graded: ClassGrades
) -> Iterator[tuple[TestSpec, int, int | None]]:
    """Yield each hand-marked question in the sheet, with its columns of marks and comments."""
    headers = [header.casefold() for header in sheet.header]

    def column(title: str) -> int | None:
        if headers.count(title.casefold()) > 1:
            raise UserError(f"{sheet.name} has two columns called `{title}`. Keep one.")
        return headers.index(title.casefold()) if title.casefold() in headers else None

    # A question that has tests too shows their score in its own column.
    titles = {
        each: f"{each.question} mark" if each.question in graded.scheme.questions else each.question
        for each in graded.scheme.manual
    }
    if all(column(title) is None for title in titles.values()):
        raise UserError(f"{sheet.name} needs a column called `{'` or `'.join(titles.values())}`.")
    for question, title in titles.items():
        if (index := column(title)) is not None:
            yield question, index, column(f"{question.question} comment")
