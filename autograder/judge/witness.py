"""Flags lost points where the saved notebook shows that the work ran for its author.

Saved outputs can be stale or forged, so they ask for a person's look and never earn a point.
"""

from collections.abc import Iterator
from dataclasses import replace

from autograder.judge.execution.notebook import NotebookExecution
from autograder.results import Problem, Result, TestResult


def with_contradictions(result: Result, execution: NotebookExecution) -> Result:
    """Mark the errors that the saved notebook does not have, if they may have cost points."""
    aliases, cells = execution.spec.aliases, execution.notebook.cells
    saved = {aliases.get(name, name): passed for cell in cells for name, passed in cell.outcomes}
    lost = {v.test.question for v in result.verdicts if result.earned(v) < v.test.points}
    unexplained = {question for question in lost if saved.get(question) is not False}
    if not unexplained:
        return result
    suspects = execution.unsaved_errors(before=max(map(execution.position, unexplained)))
    problems = [replace(p, contradicts_saved=p in suspects) for p in result.problems]
    if not suspects:
        problems += _checks(result.verdicts, {each for each in unexplained if saved.get(each)})
    return replace(result, problems=tuple(problems))


def _checks(verdicts: tuple[TestResult, ...], passed: set[str]) -> Iterator[Problem]:
    """One problem for each of these questions that fails a public case here."""
    failures = {v.test.question: v.failure for v in verdicts if v.failure and not v.test.hidden}
    for question, failure in failures.items():
        if question in passed:
            cause = failure.problem or Problem(failure.message)
            message = f"The check of `{question}` fails: {cause.message or failure.message}"
            yield Problem(message, cause.frames, contradicts_saved=True)
