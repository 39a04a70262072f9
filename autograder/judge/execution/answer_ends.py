"""Finds where each answer ends in a notebook, for the questions that it has no check for."""

import re
from collections import Counter
from collections.abc import Iterator

from autograder.course.master import Master
from autograder.notebook import Cell, Notebook

_DEFINITION = re.compile(r"^(?:def|class)\s+(\w+)", re.MULTILINE)
_MIN_TEXT = 12  # characters. Anything shorter could also be the student's own.


class AnswerEnds:
    """An answer runs from its prompt to the first of the handout's cells after its question."""

    def __init__(self, master: Master) -> None:
        self._locator = master.locator
        cells = master.solution.cells if master.solution else ()
        answers = {cell for own in master.answer_cells.values() for cell in own}
        counts = Counter(text for cell in cells for text in _texts(cell))
        self._given = {  # from a text that the solution has just once, to its cell's number
            text: cell.number
            for cell in cells
            for text in _texts(cell)
            if counts[text] == 1 and cell not in answers
        }
        self._last_cell = {question: cell.number for cell in cells for question in cell.checks}
        self._defined_last = _last_definitions(cells)

    def find(self, notebook: Notebook) -> dict[str, int]:
        """For each question whose end can be told, the number of the first cell after it."""
        given = [
            (cell.number, self._given[text])
            for cell in notebook.cells
            for text in _texts(cell)
            if text in self._given
        ]
        defined, ends = _last_definitions(notebook.cells), {}
        for question, prompt in self._prompts(notebook).items():
            last = self._last_cell.get(question)
            if last is None:
                continue
            # A function that is written again further down is still this question's answer.
            names = self._locator.parts[question].names
            own = [name for name in names if self._defined_last.get(name, 0) <= last]
            start = max([prompt, *(defined.get(name, 0) for name in own)])
            later = (number for number, place in given if number > start and place > last)
            if end := next(later, None):
                ends[question] = end
        return ends

    def _prompts(self, notebook: Notebook) -> dict[str, int]:
        cues = self._locator.cues
        prose = (cell for cell in notebook.cells if cell.kind == "markdown")
        return {cues[text]: cell.number for cell in prose for text in _texts(cell) if text in cues}


def _texts(cell: Cell) -> Iterator[str]:
    """What a cell is known by: each line of its prose, or the whole of its code."""
    texts = {"markdown": cell.source.splitlines(), "code": [cell.source]}.get(cell.kind, [])
    return (text for text in map(str.strip, texts) if len(text) >= _MIN_TEXT)


def _last_definitions(cells: tuple[Cell, ...]) -> dict[str, int]:
    code = (cell for cell in cells if cell.kind == "code")
    return {name: cell.number for cell in code for name in _DEFINITION.findall(cell.source)}
