"""An assignment's tests of both kinds, by question, and the rubric that they add up to."""

from dataclasses import dataclass, field

from autograder.course.assignment import Assignment
from autograder.course.config import suggest
from autograder.course.master import Master
from autograder.errors import UserError
from autograder.judge.formats.otter_case import PreparedOtterCase
from autograder.judge.formats.pytest_marker import PytestCase
from autograder.results import PointScheme, TestSpec


@dataclass(frozen=True)
class Question:
    name: str
    cases: list[PytestCase] = field(default_factory=list)  # pytest's
    checks: list[PreparedOtterCase] = field(default_factory=list)  # otter's
    learnt: list[set[str] | None] = field(default_factory=list)  # what cases read of the solution

    @property
    def tests(self) -> list[TestSpec]:
        return [*(case.test for case in self.cases), *(check.test for check in self.checks)]

    @property
    def reads(self) -> set[str] | None:
        """The variables that its tests look at, if they do nothing else."""
        each = [*self.learnt, *(check.reads for check in self.checks)]
        return None if None in each else {name for names in each for name in names or ()}

    @property
    def builds_on(self) -> set[str]:
        return {name for case in self.cases for name in case.marker.builds_on}


def by_question(
    master: Master, cases: list[PytestCase], checks: list[PreparedOtterCase]
) -> dict[str, Question]:
    """In the solution's order."""
    questions = {name: Question(name) for name in master.questions}
    for case in cases:
        questions.setdefault(name := case.test.question, Question(name)).cases.append(case)
    for check in checks:
        questions.setdefault(name := check.test.question, Question(name)).checks.append(check)
    for question in questions.values():
        # Beside hidden pytest tests, otter cases that are worth nothing only repeat the handout.
        if question.cases and not any(check.test.points for check in question.checks):
            question.checks.clear()
    return {name: question for name, question in questions.items() if question.tests}


def rubric(assignment: Assignment, questions: dict[str, Question]) -> PointScheme:
    master = assignment.master
    tests = [test for question in questions.values() for test in question.tests]
    if not tests and not any(settings.get("manual") for settings in master.questions.values()):
        raise UserError(f"There are no tests to run. Write some in {assignment.tests}.")
    for question in questions.values():
        others = [name for name in questions if name != question.name]
        if name := min(question.builds_on.difference(others), default=""):
            raise UserError(
                f"`{question.name}` builds on `{name}`, which is not another question. "
                + suggest(name, others)
            )
    manual = [
        TestSpec(name, name, name, 1 if settings.get("points") is None else settings["points"])
        for name, settings in master.questions.items()
        if settings.get("manual") and not any(t.question == name and t.points for t in tests)
    ]
    scale, threshold = map(master.grading.get, ("points_possible", "score_threshold"))
    return PointScheme(tuple(tests), tuple(manual), scale, threshold)
