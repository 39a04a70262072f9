"""What feedback keeps back, and the fresh inputs that a second upload meets."""

import contextlib
from dataclasses import replace

import pytest

import kit
from autograder.course.assignment import Course
from autograder.course.locate import locate
from autograder.errors import UserError
from autograder.grading.local import Job, LocalBackend
from autograder.notebook import parse
from autograder.results import Status
from autograder.submissions.selection import Submission
from kit import failures, scores

CONFIG = "# %% [raw]\n# # ASSIGNMENT CONFIG\n# files: [prices.csv]\n# autograder_files: [rows.csv, labels.csv]\n\n# %%\n"
SOLUTION = """
import glob
key, tables, colours = 'walrus', len(glob.glob('*.csv')), ['teal', 'puce']
def double(x): return 2 * x
def sign(x): return 'positive'
def total(rows): return sum(rows)
def lines(path): return len(open(path).readlines())
def after(x): return x
def third(x): return 1 / (x % 3)
"""
TESTS = """
import numpy as np
from hypothesis import given, strategies as st
question = pytest.mark.question

@question("key")
def test_key(student, reference, rng): assert_close(student.key, reference.key)
@question("plain")
def test_plain(student): assert student.key == 'walrus'
@question("library")
def test_library(student): np.testing.assert_equal(student.key, 'walrus')
@question("colours")
def test_colours(student, reference): assert_close(student.colours, reference.colours, ordered=False)
@question("tables")
def test_tables(student, reference): assert_close(student.tables, reference.tables)
@question("double")
def test_double(student, reference, rng):
    x = int(rng.integers(10**9))
    assert_close(student.double(x), reference.double(x))
@question("generated")
@given(x=st.integers(1, 10**12))
def test_generated(student, x): assert student.double(x) == 2 * x
@question("sign")
def test_sign(student, rng): assert_close(student.sign(rng.random()), 'positive')
@question("third")
def test_third(student, reference, rng):
    x = int(rng.integers(10**9))
    assert_close(student.third(x), reference.third(x))
@question("rows")
def test_total(student): assert student.total([987654] * 30) == 29629620, "Add up every row."
@question("lines")
def test_lines(student): assert student.lines('rows.csv') == 2
@question("after")
def test_after(student): assert student.after(1) == 1
"""


def make_course(root, solution=SOLUTION, settings=""):
    kit.make_course(root, TESTS, CONFIG + solution, limits="{}")
    kit.write(root / "reference/hw/rows.csv", "SECRET_ROW\n1\n")
    kit.write(root / "reference/hw/labels.csv", "SECRET_LABEL\n")
    kit.write(root / "grading.yml", (root / "grading.yml").read_text() + settings)
    return root


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    assignment = Course.find(make_course(tmp_path_factory.mktemp("course"))).assignment("hw")
    with contextlib.closing(LocalBackend(Job(assignment))) as backend:
        yield lambda *cells, variant=0: backend.grade(
            Submission(parse("hw.ipynb", kit.ipynb(SOLUTION, *cells)), {}), variant=variant
        )


def by_question(result):
    return {each.test.question: each.failure for each in result.verdicts if each.failure}


def test_an_honest_glob_does_not_meet_a_withheld_file(grade):
    assert by_question(grade()) == {}


def test_an_expected_value_that_no_seed_changes_is_not_shown(grade):
    result = grade("key, colours, sign = 'seal', ['teal', 'red'], lambda x: 'negative'")
    assert {name: failure.message for name, failure in by_question(result).items()} == {
        "key": "Got 'seal', which is not right.",
        "plain": "Got 'seal', which is not right.",
        "library": "This test's condition was not met.",
        "colours": "One of the items is missing.",
        "sign": "Got 'negative', which is not right.",
    }
    assert not any(secret in repr(result) for secret in ("walrus", "puce", "positive"))


def test_an_expected_value_that_the_seed_changes_is_shown(grade):
    failure = by_question(grade("double = lambda x: 0"))["double"]
    assert int(failure.expected) == 2 * int(failure.inputs[0][1])


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("print(rows); return rows", "Add up every row."),
        ("raise ValueError(rows)", "Your code raised ValueError."),
        ("raise type(str(rows), (BaseException,), {})", "Your code raised Exception."),
    ],
)
def test_held_out_rows_are_not_shown(grade, body, message):
    result = grade(f"def total(rows): {body}")
    assert by_question(result)["rows"].message == message
    assert "987654" not in repr(result)


def test_a_later_test_cannot_pass_a_secret_on_and_still_has_its_feedback(grade):
    shared = (
        "import mmap\nmemory = mmap.mmap(-1, 6)\ndef total(rows): memory[:] = str(rows[0]).encode()"
    )
    result = grade(shared, "def after(x): return memory[:].strip(b'\\0')")
    assert by_question(result)["after"].got == "b''"
    assert "987654" not in repr(result)


def test_a_test_gets_only_the_withheld_file_that_it_needs(grade):
    assert by_question(grade("def lines(path): return len(glob.glob('*.csv'))")) == {}
    result = grade("def lines(path): raise ValueError(open(path).read())", "after = lines")
    assert by_question(result).keys() == {"lines", "after"}
    assert "SECRET" not in repr(result)


def test_a_file_that_the_solutions_cells_need_is_given_and_never_quoted(tmp_path):
    needs = "label = open('labels.csv').read()\n"
    with kit.grader(make_course(tmp_path, needs + SOLUTION)) as grade:
        assert failures(grade(needs + SOLUTION)) == []
        leaks = "raise Exception(label)", "key = label", "__import__(label)"
        result = grade(needs + SOLUTION, *leaks)
    assert kit.messages(result) == ["Exception", "ModuleNotFoundError"]
    assert "SECRET" not in repr(result)


def test_an_assignment_says_how_much_each_question_shows(tmp_path):
    course = make_course(tmp_path, settings="    show: {key: all, double: nothing, rows: inputs}")
    with kit.grader(course) as grade:
        found = by_question(grade(SOLUTION, "key, double, total = 'seal', abs, len"))
    assert found["key"].expected == "'walrus'"
    assert (found["double"].call, found["double"].inputs, found["double"].got) == ("", (), "")
    assert "987654" in found["rows"].inputs[0][1]


def test_a_setting_for_a_question_that_does_not_exist_is_refused(tmp_path):
    with pytest.raises(UserError, match="no tests have the question `kee`. Did you mean `key`?"):
        kit.grader(make_course(tmp_path, settings="    show: {kee: all}")).__enter__()


def test_each_variant_has_its_own_inputs(grade):
    spy = "seen = []\ndef double(x):\n    seen.append(x)\n    if x > 1000: raise ValueError(seen[:9])\n    return 2 * x"
    first, second, again, usual = (by_question(grade(spy, variant=n)) for n in (1, 2, 1, 0))
    assert first == again
    for question in "double", "generated":
        assert len({each[question].problem.message for each in (first, second, usual)}) == 3


def test_inputs_that_the_solution_cannot_answer_cost_nothing(grade):
    """A third of the variants make the solution divide by zero."""
    for variant in range(1, 7):
        assert by_question(grade(variant=variant)) == {}
        assert by_question(grade("third = abs", variant=variant)).keys() == {"third"}


def ok_test(name, *cases):
    cases = [{"code": code, "hidden": hidden} for code, hidden in cases]
    return f"test = { {'name': name, 'suites': [{'cases': cases}]} }"


@pytest.fixture(scope="module")
def grade_zip(tmp_path_factory):
    files = {
        "tests/q1.py": ok_test("q1", (">>> f(987654)\n1975308", True), (">>> f(3)\n6", False)),
        "tests/q2.py": ok_test("q2", (">>> g()\n[]", False)),
        "tests/q3.py": ok_test("q3", (">>> guess == open('labels.txt').read()\nTrue", False)),
        "files/labels.txt": "SECRET",
    }
    path = kit.write(tmp_path_factory.mktemp("zip") / "autograder.zip", kit.zipped(files))
    with kit.grader_of(replace(locate(str(path)), withheld=frozenset({"labels.txt"}))) as grade:
        yield grade


@pytest.mark.parametrize(
    "code",
    [
        "seen = []\ndef f(x):\n    seen.append(x)\n    return seen",
        "def f(x):\n    print(x, file=open('log.txt', 'a'))\n    return open('log.txt').read()",
    ],
)
def test_a_hidden_input_does_not_come_out_through_a_public_case(grade_zip, code):
    result = grade_zip(code, "g = lambda: open('log.txt').read()")
    assert "3" in failures(result)[1].got
    assert "987654" not in repr(result)


def test_files_made_by_one_questions_tests_are_not_seen_by_the_next(grade_zip):
    code = "import os\ndef f(x):\n    os.makedirs(f'made/{x}')\n    return 2 * x\ng = os.listdir"
    assert scores(grade_zip(code, "guess = 'SECRET'")) == {"q1": 1, "q2": 1, "q3": 1}


def test_a_zips_withheld_file_is_read_by_its_case_and_not_by_the_notebook(grade_zip):
    result = grade_zip("guess = open('labels.txt').read()")
    assert (scores(result)["q3"], result.status) == (0, Status.REVIEW)
