"""What went wrong for many in a class, and so may be the grader's doing or the assignment's."""

import re
from collections import defaultdict

from autograder.gradebook.class_grades import ClassGrades
from autograder.reports.insight import nearly_all_fail
from autograder.reports.words import counted
from autograder.results import abridged, printable

_MAX_CAUSES = 10
_MAX_NAMES = 3
_INCIDENTAL = re.compile(r"0x[\da-f]+|autograder-\w+/\w+|(?<=pid )\d+")  # differs in every run


def contradictions(graded: ClassGrades) -> list[str]:
    """One sentence for each error that saved notebooks do not show, commonest first."""
    students: dict[str, list[str]] = defaultdict(list)
    for student, result in graded.results.items():
        # A notebook's later errors mostly follow from its first.
        if first := next((each for each in result.problems if each.contradicts_saved), None):
            students[_INCIDENTAL.sub("…", " ".join(first.message.split()))].append(student)
    commonest = sorted(students.items(), key=lambda pair: -len(pair[1]))[:_MAX_CAUSES]
    return [
        f"{counted(len(names), 'notebook')} ({_some(names)}) lost points here on work that ran "
        f"when it was saved. {abridged(cause, 300)}"
        for cause, names in commonest
    ]


def hard_tests(graded: ClassGrades) -> list[str]:
    """One sentence that names the tests that nearly everyone fails, if there are any."""
    results = [each for each in graded.results.values() if each.score() is not None]
    passes: dict[str, list[bool]] = defaultdict(list)
    for verdict in (verdict for result in results for verdict in result.verdicts):
        passes[verdict.test.id].append(not verdict.failure)
    hard = [
        f"{test} ({sum(own)} of {len(own)} pass)"
        for test, own in passes.items()
        if nearly_all_fail(own)
    ]
    listed = _some(hard, _MAX_CAUSES)
    return [f"Nearly everyone fails {listed}. Check the test and its question."] if hard else []


def _some(names: list[str], most: int = _MAX_NAMES) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return printable(", ".join(names[:most])) + more
