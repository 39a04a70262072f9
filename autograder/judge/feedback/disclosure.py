"""The one place that decides how much a student may be told about a test.

A secret is a withheld file, a hidden otter case, a test that is to show nothing, or held-out rows.
Code that has met one can repeat it in anything that it prints, returns or raises. So no text from
the notebook's process is shown for an attempt that has a secret, or that follows one.
"""

import traceback
from collections.abc import Callable
from dataclasses import replace

from autograder.course.config import Show
from autograder.judge.attempt import TestAttempt
from autograder.judge.feedback.explain import authors_message, missing
from autograder.judge.objects.clients import CallRecord
from autograder.judge.objects.convert import size_of
from autograder.judge.objects.errors import MissingName, Stopped, origin_of
from autograder.results import Failure, Problem

_MAX_EXAMPLE = 20  # values; a larger input that no seed changes is taken for held-out data


def notice_held_out_input(attempt: TestAttempt, call: CallRecord) -> None:
    """Called before each call that a pytest test makes."""
    own = [record.value for record in attempt.student.records]
    inputs = [each for each in call.inputs.values() if not any(each is value for value in own)]
    if any(size_of(each) > _MAX_EXAMPLE for each in inputs) and not attempt.has_drawn():
        attempt.has_held_out_input = True


def has_secret(attempt: TestAttempt, show: Show | None) -> bool:
    is_held_out = show is None and attempt.has_held_out_input
    return attempt.uses_withheld_files or show == "nothing" or is_held_out


def hands_over_secret(attempt: TestAttempt, show: Show | None) -> bool:
    """Whether the notebook met the secret. It did not if the test only read its variables."""
    has_called = attempt.student.reads is None
    return has_secret(attempt, show) and (has_called or attempt.uses_withheld_files)


def may_quote(attempt: TestAttempt, show: Show | None) -> bool:
    """Whether text from the notebook's process may be shown."""
    return not attempt.follows_secret and not has_secret(attempt, show)


def may_show_expected(show: Show | None, depends_on_seed: Callable[[], bool]) -> bool:
    """By default, only if it will be of no use on a second upload, which meets other inputs."""
    return depends_on_seed() if show is None else show == "all"


def concealed(attempt: TestAttempt, *, is_public: bool, with_message: bool) -> Failure:
    """Describe a failed attempt with no text from the process, and none of the test's values."""
    error = attempt.error
    assert error is not None
    if isinstance(error, MissingName):
        return missing(error, attempt.execution)
    if isinstance(error, Stopped) and not error.quotes_notebook:
        message = f"Your code {error.why}."
        return Failure(message, problem=Problem(message, fatal=True) if error.fatal else None)
    if origin := origin_of(error) or origin_of(error.__cause__):
        problem = origin.raised.problem(attempt.execution.notebook, with_text=False)
        if origin.owner is attempt.student and problem.frames:
            message = f"Your code raised {problem.message}."
            return Failure(message, problem=replace(problem, message=""))
    if with_message and (message := authors_message(error)) in _literals(error):
        return Failure(message)
    return Failure(f"Your answer did not pass this {'' if is_public else 'hidden '}test.")


def _literals(error: BaseException) -> set[str]:
    """The texts that are written out in the function that raised `error`."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    constants = frames[-1].f_code.co_consts if frames else ()
    return {each for each in constants if isinstance(each, str) and each}
