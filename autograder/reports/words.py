"""The sentences that the terminal summary and the pages share."""

from collections import Counter
from collections.abc import Iterable, Iterator

from autograder.gradebook.decisions import TOTAL
from autograder.gradebook.standing import QUEUED, ClassResults, Standing
from autograder.results import Failure, Note, Result, Status, TestResult

_FOR_STUDENT = {
    "data": "`{}` was read from a path or address that the grader cannot reach, "
    "so the course's own copy was used.",
    "network": "The notebook tried to use the network ({}). There is none while grading.",
    "package": "The notebook imports `{}`, which is not installed on the grader.",
}
_FOR_STAFF = {
    "data": "were served the course's `{}` in place of their own path or URL",
    "network": "tried to use the network ({})",
    "package": "imported `{}`, which is not installed",
}
_HOW_TO_DATE = {
    "canvas": "Canvas's zip marks it late but has no times. Use `autograder canvas fetch`, "
    "or set `late.canvas_deducts` if Canvas takes off the points itself.",
    "moodle": "Moodle's zip has no times. Grade again with the English worksheet as `--roster`.",
}


def points(value: float | None) -> str:
    return "" if value is None else f"{value:.4f}".rstrip("0").rstrip(".")


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" + "s" * (number != 1)


def note(note: Note) -> str:
    return _FOR_STUDENT[note.kind].format(note.subject)


def evidence(failure: Failure) -> list[tuple[str, str]]:
    """The labelled values that go with its message."""
    is_call = "(" in failure.call
    rows = [("Call" if is_call else "Name", failure.call), *failure.inputs]
    rows += [("Printed", failure.printed), ("Came back" if is_call else "Value", failure.got)]
    rows += [("Compared", failure.compared), ("Expected", failure.expected)]
    return [(label, value) for label, value in rows if value]


def repeats(verdicts: Iterable[TestResult]) -> Iterator[tuple[TestResult, bool]]:
    """Each, with whether it failed just as the one before it did."""
    before = None
    for verdict in verdicts:
        yield verdict, bool(before) and verdict.failure == before
        before = verdict.failure


def tally(results: Iterable[Result]) -> list[str]:
    """What the class's notebooks asked for and did not get, commonest first."""
    counts = Counter(note for result in results for note in result.notes)
    return [
        f"{count} of the notebooks {_FOR_STAFF[note.kind].format(note.subject)}."
        for note, count in counts.most_common(10)
    ]


def concerns(graded: ClassResults) -> dict[str, str]:
    """The students whose submissions an instructor should look at, and why. Worst first."""
    found = [(each, why) for each in graded.standings.values() if (why := concern(each))]
    found.sort(key=lambda c: (c[0].total is not None, c[0].result.status is Status.GRADED))
    return {standing.key[1]: why for standing, why in found}


def concern(standing: Standing) -> str:
    result = standing.result
    if TOTAL in standing.overrides or result is QUEUED:
        return ""
    for doubt in standing.doubts if standing.total is not None else ():
        what = "The submission" if doubt.question == TOTAL else f"`{doubt.question}`"
        return f"{what} has changed since its {doubt.kind} of {points(doubt.points)}."
    for question, override in standing.overrides.items():
        score = result.score(question)
        if score not in (None, override.tested) and (score or 0) > override.points:
            return f"The tests now give `{question}` {points(score)}, more than its override."
    if standing.total is not None and standing.lateness.unknown:
        return _HOW_TO_DATE.get(standing.origin.lms, "The time in its file name cannot be read.")
    if result.status is Status.REVIEW:
        problem = result.fatal_problems[0]
        place = f"Cell {problem.frames[0].cell}: " if problem.frames else ""
        return place + problem.message
    if result.status is not Status.GRADED:
        return result.reason
    if standing.tested() == 0:
        failures = [verdict.failure for verdict in result.verdicts if verdict.failure]
        return f"No points. {failures[0].message}" if failures else ""
    return ""
