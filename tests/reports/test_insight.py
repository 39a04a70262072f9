"""What the class report finds."""

import pytest

import kit
from autograder.reports.insight import insight
from autograder.results import Failure, Result, Status, TestResult
from lms_kit import TESTS, UNREADABLE, Sent, class_grades, configure, derived


def of(tmp_path, outcomes):
    return insight(derived(tmp_path, [Sent(f"s{n:02}", each) for n, each in enumerate(outcomes)]))


def failing(*numbers):
    verdicts = [
        TestResult(t, Failure("No.") if n in numbers else None) for n, t in enumerate(TESTS)
    ]
    return Result(Status.GRADED, "", tuple(verdicts))


def warnings(found):
    return {row.test.id: row.warning for row in found.questions[0].tests if row.warning}


def test_the_chart_counts_each_score_once_and_no_score_never(tmp_path):
    found = of(tmp_path, [0, 9, 9, 10, UNREADABLE])
    assert {start: n for start, n in found.bins.items() if n} == {"0": 1, "9": 2, "10": 1}
    assert (found.scored, found.questions[0].full_marks, found.questions[0].mean) == (4, 1, 7)


def test_a_test_that_nearly_all_fail_is_pointed_out(tmp_path):
    assert list(warnings(of(tmp_path, [9] * 19 + [10]))) == ["9"]


def test_a_test_that_strong_students_fail_is_pointed_out(tmp_path):
    found = of(tmp_path, [failing(0)] * 6 + [failing()] * 4 + [failing(1, 2, 3)] * 10)
    assert list(warnings(found)) == ["0"]
    assert "6 of 10, against 0 of 10" in warnings(found)["0"]


@pytest.mark.parametrize(
    "outcomes",
    [[4, 5, 6, 7, 8, 9, 10, 10] * 3, [10] * 20, [9, 9], [failing(0), *[10] * 9, *[8] * 10]],
)
def test_an_ordinary_or_tiny_class_gets_no_warning(tmp_path, outcomes):
    assert warnings(of(tmp_path, outcomes)) == {}


def test_wrong_answers_are_grouped_by_what_they_do(tmp_path):
    assignment = configure(tmp_path)
    mistake = 'def double(x):\n    """You square it."""\n    return x * x'
    kit.write(tmp_path / "reference/hw/mistakes/double/squares_it.py", mistake)
    bodies = {"a": "x ** 2", "b": "pow(x, 2)", "c": "5 * x", "d": "x + 4 * x", "e": "x * 5.0"}
    bodies |= {"f": "x + 2", "g": "twice(x)", "h": "dbl(x)", "i": "2 * x"}
    for student, body in bodies.items():
        cells = f"def double(x):\n    return {body}", kit.ANSWER
        kit.write(tmp_path / f"class/{student}.ipynb", kit.ipynb(*cells))
    kit.autograder("grade", "hw", "class", cwd=tmp_path)
    found = insight(class_grades(assignment))
    assert ["".join(group.students) for group in found.mistakes] == ["ab"]
    assert ["".join(group.students) for group in found.others] == ["cde", "gh", "f"]
    page = (tmp_path / "results/hw/report.html").read_text()
    assert ("squares it" in page, "5 * x" in page, "x + 4 * x" in page) == (True, True, False)
