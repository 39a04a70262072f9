"""Measures an assignment's tests by how many wrong versions of the solution they catch."""

from concurrent.futures import ThreadPoolExecutor

from autograder.course.assignment import Assignment
from autograder.course.mutants import Mutant, mutants
from autograder.grading.backend import GradingBackend
from autograder.judge.job import GradingRequest
from autograder.notebook import Notebook
from autograder.submissions.selection import Submission


def try_mutants(assignment: Assignment, backend: GradingBackend) -> dict[Mutant, bool]:
    """Grade the mutants of each tested question, and say of each whether it loses points."""
    questions = backend.scheme().questions
    every = [each for name in questions for each in mutants(assignment.master, name)]

    def is_caught(mutant: Mutant) -> bool:
        request = GradingRequest(_submission(assignment, mutant), mutant.question, "screen")
        return bool(backend.run(request).verdicts)

    with ThreadPoolExecutor(backend.concurrency) as pool:
        outcomes = zip(every, pool.map(is_caught, every), strict=True)
        caught = {mutant.cell for mutant, is_so in outcomes if is_so}
    # Several of nbgrader's test cells can share an answer, and any of them may catch a change.
    return {mutant: mutant.cell in caught for mutant in every}


def _submission(assignment: Assignment, mutant: Mutant) -> Submission:
    """The solution with the mutant in it, up to the end of the mutant's question."""
    assert assignment.master.solution
    cells = []
    for cell in assignment.master.solution.cells:
        cells.append(mutant.cell if cell == mutant.original else cell)
        if mutant.question in cell.checks:
            break
    return Submission(Notebook(tuple(cells)), assignment.solution_files)
