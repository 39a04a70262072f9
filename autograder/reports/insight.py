"""What a class's results say about the assignment: the spread, doubtful tests, common errors."""

import math
import re
import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass

from autograder.gradebook.class_grades import ClassGrades
from autograder.reports.words import points
from autograder.results import Failure, Result, TestResult, TestSpec

_BINS = 10
_MIN_CLASS = 5  # for a remark on a test
_FEW_PASS = 0.15
_MIN_GAP, _MIN_Z = 0.15, 2  # between the failure rates of the stronger and the weaker half
_NUMBER = re.compile(r"-?\d+\.?\d*(?:e[-+]?\d+)?|nan|inf")
_INCIDENTAL = re.compile(r"0x[\da-f]+|\bcell \d+|(?<=name )'\w+'")


@dataclass(frozen=True)
class TestRate:
    test: TestSpec
    passed: int
    warning: str


@dataclass(frozen=True)
class QuestionRate:
    question: str
    full_marks: int
    mean: float
    tests: list[TestRate]


@dataclass(frozen=True)
class Group:
    """Students whose answers to one question went wrong in the same way."""

    question: str
    students: list[str]
    verdict: TestResult  # the first that the first of them failed
    failed: int  # how many tests


@dataclass(frozen=True)
class MarkedQuestion:
    test: TestSpec
    marks: list[float]
    reasons: list[tuple[tuple[float, str], int]]  # each rubric item in use, and how many have it


@dataclass(frozen=True)
class Insight:
    scored: int  # by the tests
    bins: dict[str, int]
    questions: list[QuestionRate]
    marked: list[MarkedQuestion]
    mistakes: list[Group]  # the named ones; commonest first, as are the others
    others: list[Group]


def insight(graded: ClassGrades) -> Insight:
    results = {s: each for s, each in graded.results.items() if each.score() is not None}
    failed: dict[tuple[str, str], list[TestResult]] = defaultdict(list)
    for student, result in results.items():
        for verdict in result.verdicts:
            if verdict.failure:
                failed[student, verdict.test.question].append(verdict)
    questions = graded.scheme.questions if results else []
    totals = [result.score() or 0 for result in results.values()]
    rates = [_rate(graded, question, results, totals, failed) for question in questions]
    marked = [_marked(graded, each) for each in graded.scheme.manual]
    return Insight(len(results), _bins(graded), rates, marked, *_groups(failed))


def _marked(graded: ClassGrades, test: TestSpec) -> MarkedQuestion:
    marks = [mark for each in graded.grades.values() if (mark := each.marks.get(test.question))]
    reasons = Counter(reason for mark in marks for reason in mark.reasons)
    return MarkedQuestion(test, [mark.points for mark in marks], reasons.most_common())


def _bins(graded: ClassGrades) -> dict[str, int]:
    """Named by their lowest score. Full marks have one of their own."""
    top = graded.out_of
    width = math.ceil(top / _BINS) if top > 2 else top / 4 or 1
    starts = [n * width for n in range(math.ceil(top / width))] + [top]
    counts = Counter(max(s for s in starts if s <= total) for total in graded.totals if total >= 0)
    return {points(start): counts[start] for start in starts}


def _rate(
    graded: ClassGrades,
    question: str,
    results: dict[str, Result],
    totals: list[float],
    failed: dict[tuple[str, str], list[TestResult]],
) -> QuestionRate:
    scores = [result.score(question) or 0 for result in results.values()]
    lost = [{v.test.id for v in failed.get((student, question), ())} for student in results]
    tests = []
    for test in (each for each in graded.scheme.tests if each.question == question):
        passes = [test.id not in own for own in lost]
        rest = [round(t - test.points * ok, 4) for t, ok in zip(totals, passes, strict=True)]
        tests.append(TestRate(test, sum(passes), _warning(passes, rest)))
    return QuestionRate(question, sum(not own for own in lost), statistics.fmean(scores), tests)


def nearly_all_fail(passes: list[bool]) -> bool:
    return len(passes) >= _MIN_CLASS and statistics.fmean(passes) <= _FEW_PASS


def _warning(passes: list[bool], rest: list[float]) -> str:
    """`rest` is each student's score on all other tests."""
    if len(passes) < _MIN_CLASS:
        return ""
    if nearly_all_fail(passes):
        return "Nearly all fail it. Check the test and the question's wording."
    middle, best = statistics.median(rest), max(rest)
    is_strong = [score > middle or score == best for score in rest]
    strong = [ok for ok, is_in in zip(passes, is_strong, strict=True) if is_in]
    weak = [ok for ok, is_in in zip(passes, is_strong, strict=True) if not is_in]
    if not strong or not weak:
        return ""
    gap = statistics.fmean(weak) - statistics.fmean(strong)
    rate = statistics.fmean(passes)
    noise = math.sqrt(rate * (1 - rate) * (1 / len(strong) + 1 / len(weak)))
    if gap < max(_MIN_GAP, _MIN_Z * noise):
        return ""
    return (
        f"Strong students fail it more than weak ones: {strong.count(False)} of {len(strong)}, "
        f"against {weak.count(False)} of {len(weak)}. It may reject a right answer."
    )


def _groups(failed: dict[tuple[str, str], list[TestResult]]) -> tuple[list[Group], list[Group]]:
    named: dict[object, Group] = {}
    others: dict[object, Group] = {}
    for (student, question), verdicts in failed.items():
        failures = {each.test.id: each.failure for each in verdicts if each.failure}
        mistake = next((each.mistake for each in failures.values() if each.mistake), "")
        way = mistake or tuple((test, _behaviour(each)) for test, each in failures.items())
        group = Group(question, [], verdicts[0], len(verdicts))
        (named if mistake else others).setdefault((question, way), group).students.append(student)
    return _commonest_first(named), _commonest_first(others)


def _commonest_first(groups: dict[object, Group]) -> list[Group]:
    return sorted(groups.values(), key=lambda group: -len(group.students))


def _behaviour(failure: Failure) -> tuple[str, ...]:
    """Less rounding noise, the kind of container, and the student's own names and cell numbers."""

    def rounded(number: str) -> str:
        return f"{round(float(number), 9) + 0.0:.5g}"

    error = failure.problem.message if failure.problem else ""
    said = _INCIDENTAL.sub("", f"{failure.message} {error}")
    got = _INCIDENTAL.sub("", failure.compared or failure.got)
    values = map(rounded, _NUMBER.findall(got)) if re.search(r"\d", got) else [got]
    return _NUMBER.sub(lambda found: rounded(found[0]), said), *values
