"""results.json, in the shape and with the visibility that otter gives it."""

from collections.abc import Iterator
from typing import Any

from autograder.course.assignment import Assignment
from autograder.gradebook.grade import Grade
from autograder.reports import text, words
from autograder.results import PointScheme, Result, Status

_UNFINISHED = (
    "Grading ran out of time or was stopped. Your score is what a first run earned, under short "
    "time limits, and may be too low. Look for an endless loop, or tell your instructor."
)
_FOR_STAFF = (
    "Points may have been lost to the following. If it is a crash, check that the autograder has "
    "the memory that `autograder export` asked for."
)


def without_score(reason: str, *, is_ours: bool) -> dict[str, Any]:
    """Gradescope has no way to say "no score", so the words have to."""
    advice = "That is not your fault: tell your instructor." if is_ours else "Submit again."
    return _report(0, f"{reason} The 0 shown here is not a grade. {advice}")


def with_score(
    assignment: Assignment, grade: Grade, public: Result | None, *, is_final: bool = True
) -> dict[str, Any]:
    """`public` comes from a run that saw no hidden test, and is None until that has ended."""
    result, scheme = grade.result, grade.scheme
    assert result
    entries = [
        {
            "name": question,
            "score": result.score(question),
            "max_score": scheme.maximum(question),
            "output": "\n\n".join(
                text.verdict(v) for v in result.verdicts if v.test.question == question
            ),
        }
        for question in scheme.questions
    ]
    if result.status is Status.REVIEW:
        problems = dict.fromkeys(map(text.problem, result.problems_to_review))
        pins = result.other_versions and f"The assignment pins {result.other_versions}."
        output = "\n\n".join(filter(None, [_FOR_STAFF, *problems, pins]))
        entries.append({"name": "Needs a look", "status": "failed", "output": output})
    visibility = _visibility(assignment, scheme)
    tests = [_public_tests(public), *(each | {"visibility": visibility} for each in entries)]
    report = _report(grade.total, "\n\n".join(_notices(grade, is_final)))
    return report | {"tests": tests, "test_output_format": "text"}


def _report(score: float | None, output: str) -> dict[str, Any]:
    return {
        "score": score,
        "output": output,
        "output_format": "text",
        "stdout_visibility": "hidden",
    }


def _notices(grade: Grade, is_final: bool) -> Iterator[str]:
    """What a student reads at once, which must not tell the score."""
    if not is_final:
        yield _UNFINISHED
    if grade.lateness.days:
        yield f"This came {words.lateness(grade.lateness)}."
    if grade.lateness.unknown:
        yield "Gradescope did not say when this was sent, so it has no late penalty."


def _public_tests(public: Result | None) -> dict[str, Any]:
    if not public or public.score() is None:
        has_passed, output = False, "The run of the public tests did not finish."
    else:
        has_passed = not any(each.failure for each in public.verdicts)
        errors = [f"Cell {each.frames[0].cell_name}: {each.message}" for each in public.problems]
        output = "\n\n".join([*map(text.verdict, public.verdicts), *errors])
    return {
        "name": "Public Tests",
        "visibility": "visible",
        "status": "passed" if has_passed else "failed",
        "output": output or "Your notebook ran.",
    }


def _visibility(assignment: Assignment, scheme: PointScheme) -> str:
    settings = assignment.master.grading  # otter's
    if settings.get("show_all_public") and not any(test.hidden for test in scheme.tests):
        return "visible"
    # Only otter's courses expect feedback to stay hidden once grades are published.
    is_otters = not assignment.tests.is_dir() and not assignment.master.home
    is_shown = settings.get("show_hidden", not is_otters)
    return "after_published" if is_shown else "hidden"
