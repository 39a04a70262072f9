"""results.json, in the shape and with the visibility that otter gives it."""

from typing import Any

from autograder.reports import text
from autograder.results import PointScheme, Result


def without_score(reason: str, *, is_ours: bool) -> dict[str, Any]:
    """Gradescope has no way to say "no score", so the words have to."""
    advice = "That is not your fault: tell your instructor." if is_ours else "Submit again."
    output = f"{reason} The 0 shown here is not a grade. {advice}"
    return {"score": 0, "output": output, "output_format": "text", "stdout_visibility": "hidden"}


def with_score(
    scheme: PointScheme, result: Result, public: Result, settings: dict[str, Any]
) -> dict[str, Any]:
    """`public` comes from a run that saw no hidden test. `settings` are otter's."""
    visibility = "after_published" if settings.get("show_hidden") else "hidden"
    if settings.get("show_all_public") and not any(test.hidden for test in scheme.tests):
        visibility = "visible"
    errors = [f"Cell {each.frames[0].cell_name}: {each.message}" for each in public.problems]
    first = {
        "name": "Public Tests",
        "visibility": "visible",
        "status": "failed" if any(each.failure for each in public.verdicts) else "passed",
        "output": "\n\n".join([*map(text.verdict, public.verdicts), *errors])
        or "Your notebook ran.",
    }
    questions = [
        {
            "name": question,
            "score": result.score(question),
            "max_score": scheme.maximum(question),
            "visibility": visibility,
            "output": "\n\n".join(
                text.verdict(v) for v in result.verdicts if v.test.question == question
            ),
        }
        for question in scheme.questions
    ]
    return {
        "score": scheme.total(result),
        "tests": [first, *questions],
        "test_output_format": "text",
        "stdout_visibility": "hidden",
    }
