"""An assignment's tests of every format, by question, and the points that they add up to."""

from collections.abc import Mapping, Sequence
from typing import Any

from autograder.course.assignment import Assignment
from autograder.course.config import FILENAME, suggest
from autograder.course.master import Master
from autograder.errors import UserError
from autograder.judge.formats.base import Test
from autograder.results import PointScheme, TestSpec


def by_question(
    master: Master, pytest_cases: Sequence[Test], cases: Sequence[Test]
) -> dict[str, list[Test]]:
    """Group the tests, in the solution's order."""
    questions: dict[str, list[Test]] = {name: [] for name in master.questions}
    for test in pytest_cases:
        questions.setdefault(test.spec.question, []).append(test)
    # Beside hidden pytest tests, cases that are worth nothing only repeat the handout.
    earning = {test.spec.question for test in cases if test.spec.points}
    repeated = {name for name, tests in questions.items() if tests} - earning
    for test in cases:
        if test.spec.question not in repeated:
            questions.setdefault(test.spec.question, []).append(test)
    return {name: tests for name, tests in questions.items() if tests}


def builds_on(tests: Sequence[Test]) -> set[str]:
    return {name for test in tests for name in test.builds_on}


def point_scheme(assignment: Assignment, questions: Mapping[str, Sequence[Test]]) -> PointScheme:
    master = assignment.master
    tests = [test.spec for own in questions.values() for test in own]
    if not tests and not any(settings.get("manual") for settings in master.questions.values()):
        raise UserError(f"There are no tests to run. Write some in {assignment.tests}.")
    for question, own in questions.items():
        others = [name for name in questions if name != question]
        if name := min(builds_on(own).difference(others), default=""):
            raise UserError(
                f"`{question}` builds on `{name}`, which is not another question. "
                + suggest(name, others)
            )
    show = assignment.options.show
    if isinstance(show, dict) and (name := min(show.keys() - questions.keys(), default="")):
        raise UserError(
            f"{FILENAME}, `assignments.{assignment.name}.show`: no tests have the question "
            f"`{name}`. {suggest(name, list(questions))}"
        )
    manual = [
        _manual(name, settings)
        for name, settings in master.questions.items()
        if settings.get("manual") and not any(t.question == name and t.points for t in tests)
    ]
    scale, threshold = map(master.grading.get, ("points_possible", "score_threshold"))
    return PointScheme(tuple(tests), tuple(manual), scale, threshold)


def _manual(question: str, settings: Mapping[str, Any]) -> TestSpec:
    points = 1 if settings.get("points") is None else settings["points"]
    is_extra = bool(settings.get("extra_credit"))
    return TestSpec(question, question, question, points, is_extra=is_extra)
