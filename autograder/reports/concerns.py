"""Why an instructor should look at a student's grade."""

from dataclasses import replace

from autograder.gradebook.adjustments import Mark, Total, question_of
from autograder.gradebook.class_grades import ClassGrades
from autograder.gradebook.grade import AttemptWarning, Grade, StaleAdjustment, Staleness
from autograder.reports.words import points
from autograder.results import Status, printable
from autograder.similarity.identical import identical_files

_HOW_TO_DATE = {
    "nbgrader": "The time in its timestamp.txt cannot be read. Correct it, and grade again.",
    "canvas": "Canvas's zip marks it late but has no times. Use `autograder canvas fetch`, "
    "or set `late.canvas_deducts` if Canvas takes off the points itself.",
    "moodle": "Moodle's zip has no times. Grade again with the English worksheet as `--roster`.",
}
_WARNINGS = {
    AttemptWarning.LOST_EVERYTHING: "This attempt earns nothing, and an earlier one earned points.",
    AttemptWarning.AFTER_PUBLICATION: "This attempt came after reports were published, so its "
    "random inputs were drawn afresh. Its author may have read the earlier report.",
    AttemptWarning.ORDER_UNKNOWN: "Work came in two ways, and which is the later is not known. "
    "The one that came last counts until you choose.",
}


def in_class(graded: ClassGrades) -> dict[str, str]:
    """Return the reason for each student who has one, those with no score first."""
    found = [(grade, why) for grade in graded.grades.values() if (why := about(grade))]
    found.sort(key=lambda pair: (pair[0].total is not None, not _has_trouble(pair[0])))
    return {grade.student: why for grade, why in found}


def same_files(graded: ClassGrades) -> str:
    """Return a sentence that names those who sent the same file, or "" if nobody did."""
    if not (groups := identical_files(graded)):
        return ""
    listed = printable("; ".join(" and ".join(group) for group in groups), 300)
    return f"These sent the same file: {listed}. `autograder similar` shows them side by side."


def about(grade: Grade) -> str:
    """Return the most pressing reason, or "" if there is none."""
    result = grade.result
    if grade.set_total or not result:
        return ""
    if grade.stale and grade.total is not None:
        return stale(grade.stale[0])
    for question, override in grade.overrides.items():
        score = result.score(question)
        if score not in (None, override.replaced) and (score or 0) > override.points:
            return f"The tests now give `{question}` {points(score)}, more than its override."
    if grade.total is not None and grade.lateness.unknown:
        unreadable = "The time in its file name cannot be read."
        return _HOW_TO_DATE.get(grade.attempt.source.lms, unreadable)
    if grade.is_reviewed:
        return ""
    warnings = [text for warning, text in _WARNINGS.items() if warning in grade.warnings]
    return " ".join(filter(None, [_from_result(grade), *warnings[:1]]))


def can_be_cleared(grade: Grade) -> bool:
    """Whether looking is all that staff need to do about it."""
    return grade.total is not None and not about(replace(grade, is_reviewed=True))


def stale(stale: StaleAdjustment) -> str:
    score = stale.adjustment
    what = "The submission" if isinstance(score, Total) else f"`{question_of(score)}`"
    given = f"its {'mark' if isinstance(score, Mark) else 'override'} of {points(score.points)}"
    if stale.why is Staleness.ANSWER_CHANGED:
        return f"{what} has changed since {given}."
    if stale.why is Staleness.QUESTION_GONE:
        return f"{what} is no longer a question, so {given} does not count."
    return f"{what} has another maximum since {given} out of {points(score.out_of)}."


def _has_trouble(grade: Grade) -> bool:
    return bool(grade.result and grade.result.status is not Status.GRADED)


def _from_result(grade: Grade) -> str:
    result = grade.result
    assert result
    if result.other_versions and not result.problems_to_review:
        return (
            f"Lost points, and the assignment asks for {result.other_versions}. "
            "Run `autograder env`, and then `regrade`."
        )
    if result.status is Status.REVIEW:
        problem = result.problems_to_review[0]
        place = f"Cell {problem.frames[0].cell_name}: " if problem.frames else ""
        saved = "" if problem.fatal else "It ran when the notebook was saved, but here: "
        return place + saved + problem.message
    if result.status is not Status.GRADED:
        return result.reason
    failures = [verdict.failure for verdict in result.verdicts if verdict.failure]
    return f"No points. {failures[0].message}" if failures and grade.tested() == 0 else ""
