"""Turns one question's attempts into the results that are stored and shown."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from autograder.course.variants import AnswerVariant
from autograder.errors import GraderError
from autograder.judge.attempt import TestAttempt
from autograder.judge.feedback import disclosure
from autograder.judge.feedback.explain import culprit
from autograder.judge.feedback.hints import Hints, generic_hint
from autograder.judge.formats.base import Test
from autograder.judge.objects.errors import PartialCredit
from autograder.judge.objects.synced import SyncedClient
from autograder.judge.runner import TestRunner
from autograder.results import Failure, Problem, TestResult, printable

_KEPT_BACK = Problem(
    "The test compared one of your own objects with a value, which is not left to the object.",
    fatal=True,
)


def verdicts_of(
    attempts: Mapping[Test, TestAttempt], runner: TestRunner, hints: Hints
) -> list[TestResult]:
    for test, attempt in attempts.items():
        _raise_own_fault(test, attempt)
    matched = {test: attempt for test, attempt in attempts.items() if test.matches_mistakes}
    variants = [(test, attempt.variant) for test, attempt in matched.items()]
    mistake = hints.listed(
        next(iter(attempts)).spec.question,
        list(matched.values()),
        partial(runner.attempts_on_solution, variants),
    )
    return [
        TestResult(test.spec, None, printable(test.success_message))
        if attempt.passed
        else TestResult(test.spec, _failure(test, attempt, runner, mistake))
        for test, attempt in attempts.items()
    ]


def _raise_own_fault(test: Test, attempt: TestAttempt) -> None:
    """A failure that is not the student's doing gives no score, rather than a zero."""
    if fault := attempt.student.fault or attempt.reference.fault:
        raise fault
    is_own = isinstance(attempt.error, GraderError) or not attempt.student.has_asked
    if not attempt.passed and (attempt.error is None or is_own):
        raise GraderError(f"{test.spec.id} failed by itself: {attempt.error!r}")


def _failure(
    test: Test, attempt: TestAttempt, runner: TestRunner, mistake: AnswerVariant | None
) -> Failure:
    show, hint = runner.show(test), printable(test.failure_message)
    if disclosure.may_quote(attempt, show):
        depends_on_seed = partial(_depends_on_seed, test, attempt, runner)
        with_expected = disclosure.may_show_expected(show, depends_on_seed)
        failure = test.explain(attempt, with_expected=with_expected)
        hint = hint or generic_hint(attempt, with_expected=with_expected)
    else:
        is_public = not test.spec.hidden
        failure = disclosure.concealed(
            attempt, is_public=is_public, with_message=test.matches_mistakes
        )
    if isinstance(attempt.error, PartialCredit):  # the points would tell its score anyway
        failure = replace(
            failure, message=printable(str(attempt.error)), credit=attempt.error.share
        )
    # otter would have let the object decide, so a person should look.
    if isinstance(attempt.student, SyncedClient) and attempt.student.has_kept_back:
        failure = replace(failure, problem=failure.problem or _KEPT_BACK)
    if mistake and test.matches_mistakes:
        return replace(failure, hint=mistake.hint or hint, mistake=mistake.name)
    return replace(failure, hint=hint)


def _depends_on_seed(test: Test, attempt: TestAttempt, runner: TestRunner) -> bool:
    """Whether the solution's answer, at the call that failed, is another on other inputs."""
    if not test.is_random:
        return False
    if test.is_generated:
        return True
    usual = runner.plans[test.spec.id].answers
    other = runner.solution_attempt(test, attempt.variant or 1).student.answers
    number = culprit(attempt).number
    return number < min(len(usual), len(other)) and usual[number] != other[number]
