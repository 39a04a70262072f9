"""Finds the cells that answer each question, by the handout's cells that they stand at."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from autograder.layout import HandoutCell, Role
from autograder.locator import QuestionLocator
from autograder.notebook import TEST, Cell, Notebook


@dataclass(frozen=True)
class CellLocator(QuestionLocator):
    """For notebooks that `Layout.restore` has made."""

    cells: Mapping[int, HandoutCell] = field(default_factory=dict)  # by number
    own_cell: Mapping[str, int] = field(default_factory=dict)  # that has each question's points
    spans: Mapping[str, range] = field(default_factory=dict)  # the cells that are its answer

    def answers(self, notebook: Notebook, questions: list[str]) -> dict[str, list[Cell]]:
        work = list(self._work(notebook))
        found = super().answers(notebook, [q for q in questions if q not in self.spans])
        for question in self.spans.keys() & questions:
            span, given = self.spans[question], self.cells[self.own_cell[question]]
            own = [each for each in work if each[0].file == given.cell.file]
            cells = [cell for cell, lo, hi in own if lo < span.stop and hi >= span.start]
            if given.role is Role.TEST:
                cells = [cell for cell in cells if cell.kind == "code"]
            elif given.role is Role.TASK and not cells:  # it may be about the whole notebook
                cells = [cell for cell, *_ in own]
            found[question] = cells
        return found

    def unanswered(self, notebook: Notebook) -> tuple[str, ...]:
        manual = [name for name, part in self.parts.items() if part.is_manual]
        files, present = notebook.files, {c.origin for c in notebook.cells}

        def is_blank(question: str, cells: list[Cell]) -> bool:
            given = self.cells[self.own_cell[question]]
            is_there = given.role is Role.ANSWER and given.cell.number in present
            is_untouched = is_there and not any(map(self.own_part, cells))
            return is_untouched or given.cell.file not in files

        answers = self.answers(notebook, manual)
        return tuple(question for question in manual if is_blank(question, answers[question]))

    def own_part(self, cell: Cell) -> Cell | None:
        is_given = cell.kind == TEST or cell.source.strip() in self.given
        return None if is_given and not self._has_new_image(cell) else cell

    def _has_new_image(self, cell: Cell) -> bool:
        given = self.cells.get(cell.origin)
        return bool(given and given.role is Role.ANSWER and cell.pasted and not given.cell.pasted)

    def _work(self, notebook: Notebook) -> Iterator[tuple[Cell, int, int]]:
        """Yield each cell that is the student's, with the handout's cells that it lies between."""
        previous, added = 0, list[Cell]()
        for cell in notebook.cells:
            given = self.cells.get(cell.origin)
            is_answer = bool(given and given.role is Role.ANSWER)
            if not is_answer and self.own_part(cell):
                added.append(cell)
                if not given or given.role is not Role.TASK:
                    continue
            if given:
                is_task = cell in added  # the answer is written below its text
                yield from ((each, previous, cell.origin + is_task) for each in added)
                previous, added = cell.origin, []
            if is_answer and (cell.kind == "code" or self.own_part(cell)):
                yield cell, cell.origin, cell.origin
        yield from ((each, previous, len(self.cells) + 1) for each in added)
