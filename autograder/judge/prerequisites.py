"""Works out from the solution which earlier answers each question's answer is built on."""

import re
from collections.abc import Iterable
from functools import cache

from autograder.course.cell_code import bound_names, parse_cell
from autograder.course.master import Master
from autograder.notebook import Cell
from autograder.submissions.dependencies import inputs_of
from autograder.submissions.selection import Submission


def defined_by(master: Master, question: str) -> set[str]:
    """The global names that the solution's answer to a question binds."""
    if question in master.answer_cells:
        return {name for cell in _answer(master, question) for name in _bound(cell.source)}
    return {question} if _answer(master, question) else set()


def prerequisites(master: Master, question: str, listed: Iterable[str]) -> dict[str, str]:
    """Map each name that the question takes from another answer to that answer's question.

    All the names of the `listed` questions count, since a student may use what the solution
    does not. A name that the question itself binds again never does: it is under test.
    In an nbgrader assignment only the listed ones count, so that its scores stay nbgrader's.
    """
    found = {name: other for other in listed for name in defined_by(master, other)}
    own = defined_by(master, question)
    if own and master.solution and not master.layout:
        answer = _answer(master, question)
        above, _ = inputs_of(answer, Submission(master.solution, {}))
        used = {word for cell in (*above, *answer) for word in re.findall(r"\w+", cell.source)}
        for other in master.questions:  # in order, so that the last to bind a name has it
            if not set(above).isdisjoint(_answer(master, other)):
                found |= dict.fromkeys(defined_by(master, other) & used, other)
    return {name: other for name, other in found.items() if name not in own and other != question}


def _answer(master: Master, question: str) -> list[Cell]:
    """Its solution block or, if it has none, the cells that bind the question's own name."""
    if question in master.answer_cells:
        return [cell for cell in master.answer_cells[question] if cell.kind == "code"]
    cells = master.solution.code if master.solution else ()
    return [cell for cell in cells if question in _bound(cell.source)]


@cache
def _bound(source: str) -> frozenset[str]:
    module = parse_cell(source)
    return frozenset(name for each in (module.body if module else ()) for name in bound_names(each))
