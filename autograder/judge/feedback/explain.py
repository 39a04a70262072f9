"""Puts the exception that failed a pytest test into words for the student."""

import difflib
import re
import traceback
from dataclasses import replace

from autograder.judge.attempt import TestAttempt
from autograder.judge.execution.notebook import NotebookExecution
from autograder.judge.objects.clients import NOTHING, CallRecord
from autograder.judge.objects.compare import Mismatch
from autograder.judge.objects.errors import MissingName, Stopped, Unmet, origin_of
from autograder.judge.objects.link import link_of
from autograder.judge.objects.pickling import is_hidden_test
from autograder.judge.objects.show import show, show_inline
from autograder.results import Failure, Problem, printable

_NOT_MET = "This test's condition was not met."
_SHOULD = {
    "==": "be",
    "is": "be",
    "!=": "not be",
    "is not": "not be",
    "<": "be less than",
    "<=": "be at most",
    ">": "be more than",
    ">=": "be at least",
    "in": "be in",
    "not in": "not be in",
    "holds": "hold",
    "lacks": "not hold",
}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "in": "holds", "not in": "lacks"}


def explain(attempt: TestAttempt, *, with_expected: bool) -> Failure:
    error, record = attempt.error, culprit(attempt)
    assert error is not None
    if isinstance(error, MissingName):
        return missing(error, attempt.execution)
    if isinstance(error, Stopped):
        failure = stopped(error, attempt.execution)
    elif origin_of(error):
        failure = _raised(attempt, record)
    elif isinstance(error, Unmet):  # a function that draws a plot may well return None
        failure = Failure(str(error))
    else:
        failure = Failure(_returned_none(record, _message(error, attempt, with_expected)))
    if isinstance(error, Mismatch):
        compared = "" if error.actual is record.value else show(error.actual)
        expected = show(error.expected) if with_expected else ""
        failure = replace(failure, expected=expected, compared=compared)
    return replace(
        failure,
        message=printable(failure.message),
        call=printable(record.label),
        inputs=tuple((printable(name), show(value)) for name, value in record.inputs.items()),
        got="" if record.value is NOTHING else show(record.value),
        printed=printable(record.printed, 1000),
    )


def culprit(attempt: TestAttempt) -> CallRecord:
    """The call or look-up whose value was compared or, failing that, the last one."""
    everything = list(attempt.student.records)
    records = [each for each in everything if each.is_call or not link_of(each.value)]
    if isinstance(error := attempt.error, Mismatch):
        records = [each for each in records if each.value is error.actual] or records
    return (records or everything or [CallRecord("")])[-1]


def authors_message(error: BaseException) -> str:
    """The message of an `assert`, without the expression that pytest adds: the test's source."""
    return re.split(r"(?:^|\n)assert ", str(error), maxsplit=1)[0].strip().replace("\n  ", "\n")


def stopped(error: Stopped, execution: NotebookExecution) -> Failure:
    message = printable(str(error.msg))
    if origin := origin_of(error.__cause__):
        return Failure(message, problem=origin.raised.problem(execution.notebook))
    return Failure(message, problem=Problem(message, fatal=True) if error.fatal else None)


def missing(error: MissingName, execution: NotebookExecution) -> Failure:
    name = error.wanted
    if cause := _failed_definition(name, execution):
        return Failure(f"`{name}` is missing because {_where(cause)} failed.", problem=cause)
    if error.is_stub:
        return Failure(f"`{name}` is not written yet: it still holds the handout's placeholder.")
    # A name that the code does not spell out could have been made from a secret.
    written = set(re.findall(r"\w{1,100}", "\n".join(execution.notebook.sources)))
    others = [other for other in execution.names if other != name and other in written]
    if similar := difflib.get_close_matches(name, others, n=1, cutoff=0.8):
        return Failure(printable(f"{error} You have `{similar[0]}`: check the spelling."))
    return Failure(str(error))


def _raised(attempt: TestAttempt, record: CallRecord) -> Failure:
    origin = origin_of(attempt.error)
    if not origin or origin.owner is not attempt.student:
        return Failure("What came back is not something that the solution could work with.")
    raised, execution = origin.raised, attempt.execution
    message = f"`{record.label}` raised {raised.name}."
    if (name := raised.undefined) and (cause := _failed_definition(name, execution)):
        message += f" `{name}` is missing because {_where(cause)} failed: {cause.message}"
    return Failure(message, problem=raised.problem(execution.notebook))


def _message(error: BaseException, attempt: TestAttempt, with_expected: bool) -> str:
    """A library's own message, as from `numpy.testing`, may hold the expected value."""
    match error:
        case Mismatch():
            return str(error) if with_expected else error.without_expected
        case AssertionError() if not with_expected and _is_from_library(error):
            return _NOT_MET
        case AssertionError() if message := authors_message(error):
            return message
        case AssertionError() if attempt.comparison:
            return _comparison(attempt, with_expected)
        case AssertionError():
            return _NOT_MET
        case Exception():
            is_about_types = isinstance(error, TypeError | AttributeError)
            detail = f": {error}" if with_expected or is_about_types else ""
            return f"The test could not use what came back ({type(error).__name__}{detail})."
    # pytest.fail, pytest.raises or pytest.skip
    return re.sub(r"^DID NOT RAISE (?:<class '(.*)'>|(.*))", _no_error, str(error))


def _comparison(attempt: TestAttempt, with_expected: bool) -> str:
    """Put a failed `assert a < b` into words, with the student's side first."""
    assert attempt.comparison
    operator, left, right = attempt.comparison
    values = [record.value for record in attempt.student.records]
    is_left, is_right = (any(side is value for value in values) for side in (left, right))
    if is_right and not is_left:
        operator, left, right = _MIRRORED.get(operator, operator), right, left
    got, wanted = show_inline(left), show_inline(right)
    if not with_expected:
        return f"Got {got}, which is not right." if is_left or is_right else _NOT_MET
    if not is_left and not is_right:
        return f"From your answer the test got {got}, which should {_SHOULD[operator]} {wanted}."
    if operator == "==":
        return f"Got {got}, expected {wanted}."
    return f"Got {got}, but it should {_SHOULD[operator]} {wanted}."


def _is_from_library(error: BaseException) -> bool:
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    return not frames or not is_hidden_test(frames[-1].f_code.co_filename)


def _returned_none(record: CallRecord, message: str) -> str:
    if not record.is_call or record.value is not None:
        return message
    has_answer = re.search(r"[\d\[]", record.printed)  # a number or a list, not just a word
    advice = "It prints its answer: `return` it instead." if has_answer else message
    return f"`{record.callee}` returned `None`. {advice}"


def _no_error(found: re.Match[str]) -> str:
    return f"This should have raised {found[1] or found[2]}, but it did not."


def _failed_definition(name: str, execution: NotebookExecution) -> Problem | None:
    """The first error in the last failed cell that would have defined `name`."""
    word = re.escape(name)
    defines = re.compile(rf"\b(def|class|import|as)\s+{word}\b|\b{word}\b[\w, )]{{0,200}}=(?!=)")
    cells = {cell.number for cell in execution.notebook.code if defines.search(cell.source)}
    failed = [problem for problem in execution.problems if problem.frames[0].cell in cells]
    return max(failed, key=lambda problem: problem.frames[0].cell, default=None)


def _where(problem: Problem) -> str:
    return f"cell {problem.frames[0].cell_name}"
