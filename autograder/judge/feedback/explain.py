"""From the exception that failed a test to what the student reads."""

import difflib
import re

from autograder.judge.execution.notebook import NotebookExecution
from autograder.judge.objects.clients import (
    NOTHING,
    CallRecord,
    MissingName,
    RemoteError,
    Stopped,
    SubmissionClient,
)
from autograder.judge.objects.compare import Mismatch
from autograder.judge.objects.proxy import Proxy
from autograder.judge.objects.show import show, show_inline
from autograder.results import Failure, Problem, printable

Comparison = tuple[str, object, object]  # of a failed `assert`: operator, left, right


def explain(
    error: BaseException, student: SubmissionClient, comparison: Comparison | None
) -> Failure:
    run = student.run
    if isinstance(error, MissingName):
        return missing(error, run)
    use = _culprit(error, student)
    message, expected, problem = "", NOTHING, None
    match error:
        case Stopped():
            message, problem = str(error.msg), error.problem
        case RemoteError() if error.client is student:
            message = f"`{use.label}` raised {error.raised.name}."
            problem = error.raised.problem(run.notebook)
            if (name := error.raised.undefined) and (cause := _failed_definition(name, run)):
                message += f" `{name}` is missing because {_where(cause)} failed: {cause.message}"
        case RemoteError():
            message = "What came back is not something that the solution could work with."
        case Mismatch():
            message, expected = str(error), error.expected
        case AssertionError():
            message = _assertion(error, comparison)
        case Exception():
            message = f"The test could not use what came back ({type(error).__name__}: {error})."
        case _:  # pytest.fail, pytest.raises or pytest.skip
            message = re.sub(r"^DID NOT RAISE (?:<class '(.*)'>|(.*))", _no_error, str(error))
    if use.is_call and use.value is None and not isinstance(error, Stopped | RemoteError):
        has_answer = re.search(r"[\d\[]", use.printed)  # a number or a list, not just a word
        advice = "It prints its answer: `return` it instead." if has_answer else message
        message = f"`{use.label.partition('(')[0]}` returned `None`. {advice}"
    got, compared = use.value, ""
    if isinstance(error, Mismatch) and error.actual is not got:
        compared = show(error.actual)
    return Failure(
        printable(message),
        printable(use.label),
        tuple((printable(name), show(value)) for name, value in use.inputs.items()),
        "" if got is NOTHING else show(got),
        "" if expected is NOTHING else show(expected),
        printable(use.printed, 1000),
        problem,
        compared=compared,
    )


def _culprit(error: BaseException, student: SubmissionClient) -> CallRecord:
    """The use whose value was compared or, failing that, the last one."""
    uses = [use for use in student.uses if use.is_call or not isinstance(use.value, Proxy)]
    if isinstance(error, Mismatch):
        uses = [use for use in uses if use.value is error.actual] or uses
    return (uses or list(student.uses) or [CallRecord("")])[-1]


def _assertion(error: AssertionError, comparison: Comparison | None) -> str:
    """pytest appends the asserted expression, which is the test's source. Only values are kept."""
    authors = re.split(r"(?:^|\n)assert ", str(error), maxsplit=1)[0].strip()
    if authors:
        return authors.replace("\n  ", "\n")
    if comparison:
        operator, left, right = comparison
        return (
            f"The test needed {show_inline(left)} {operator} {show_inline(right)}, which is not so."
        )
    return "This test's condition was not met."


def _no_error(found: re.Match[str]) -> str:
    return f"This should have raised {found[1] or found[2]}, but it did not."


def missing(error: MissingName, run: NotebookExecution) -> Failure:
    name = error.wanted
    if cause := _failed_definition(name, run):
        return Failure(f"`{name}` is missing because {_where(cause)} failed.", problem=cause)
    if error.is_stub:
        return Failure(f"`{name}` is not written yet: it still holds the handout's placeholder.")
    others = [other for other in run.names if other != name and len(other) < 100]
    if similar := difflib.get_close_matches(name, others, n=1, cutoff=0.8):
        return Failure(printable(f"{error} You have `{similar[0]}`: check the spelling."))
    return Failure(str(error))


def _failed_definition(name: str, run: NotebookExecution) -> Problem | None:
    """The first error in the last failed cell that would have defined `name`."""
    word = re.escape(name)
    defines = re.compile(rf"\b(def|class|import|as)\s+{word}\b|\b{word}\b[\w, )]{{0,200}}=(?!=)")
    cells = {cell.number for cell in run.notebook.code if defines.search(cell.source)}
    failed = [problem for problem in run.problems if problem.frames[0].cell in cells]
    return max(failed, key=lambda problem: problem.frames[0].cell, default=None)


def _where(problem: Problem) -> str:
    return f"cell {problem.frames[0].cell}"
