"""Each question is tested on its own copy of the notebook, as it stood at that question."""

import pytest

import kit
from autograder.results import Status
from kit import ANSWER, DOUBLE, FULL, messages, scores

CHECK_DOUBLE, CHECK_ANSWER = "grader.check('double')", "grader.check('answer')"
REUSE = "answer = double = 0"
STUB = "def double(x):\n    ..."

CASES = {
    "reused_later": [DOUBLE, CHECK_DOUBLE, ANSWER, CHECK_ANSWER, REUSE],
    "reused_in_the_same_cell": [f"{DOUBLE}\n{ANSWER}\n{CHECK_DOUBLE}\n{CHECK_ANSWER}\n{REUSE}"],
    "last_check_counts": [REUSE, CHECK_DOUBLE, CHECK_ANSWER, DOUBLE, ANSWER, CHECK_DOUBLE, CHECK_ANSWER],
    "check_metadata": [DOUBLE, {"source": ANSWER, "metadata": {"otter": {"tests": ["answer"]}}}, "answer = 0"],
    "check_in_a_comment": ["answer = 0", f"# {CHECK_ANSWER}", DOUBLE, ANSWER],
    "check_after_an_error": [DOUBLE, ANSWER, f"1 / 0\n{CHECK_ANSWER}", "answer = 0"],
    "check_above_the_answer": [CHECK_DOUBLE, CHECK_ANSWER, DOUBLE, ANSWER],
    "check_below_the_stub": [STUB, "answer = ...", CHECK_DOUBLE, CHECK_ANSWER, DOUBLE, ANSWER],
    "import_in_a_later_cell": ["def double(x): return np.add(x, x)", CHECK_DOUBLE, "import numpy as np", ANSWER],
    "helper_written_later": ["def add(a, b):\n    n = ...\n    return n", "double = lambda x: add(x, x)", CHECK_DOUBLE, "add = int.__add__", ANSWER],
    "check_in_a_broken_cell": [DOUBLE, ANSWER, f"{CHECK_ANSWER}\nprint(", "answer = 0"],
    "check_under_a_magic": [DOUBLE, f"%%capture out\n{ANSWER}\n{CHECK_ANSWER}", "answer = 0"],
    "socket_timeout": ["import socket, time\nsocket.setdefaulttimeout(0.1)", DOUBLE, CHECK_DOUBLE, "time.sleep(0.3)", ANSWER],
    "skipped_cell": [DOUBLE, ANSWER, {"source": REUSE, "metadata": {"tags": ["otter_ignore"]}}],
    "call_changes_a_global": ["def double(x):\n    global answer\n    answer = 0\n    return 2 * x", ANSWER],
    "file_overwritten_later": [
        "open('n', 'w').write('2')\ndouble = lambda x: int(open('n').read()) * x",
        CHECK_DOUBLE,
        f"open('n', 'w').write('77')\n{ANSWER}",
    ],
    "open_file_read_by_a_later_cell": [
        "open('n', 'w').write('2 42')\nfile = open('n', 'rb', 0)",
        "import functools\nfactor = functools.cache(lambda: int(file.read(1)))\ndouble = lambda x: factor() * x",
        CHECK_DOUBLE,
        "answer = int(file.read().split()[1])",
    ],
    "function_needs_a_thread": [
        "from concurrent.futures import ThreadPoolExecutor\npool = ThreadPoolExecutor(1)",
        "def double(x): return pool.submit(sum, [x, x]).result()\ndouble(1)",
        CHECK_DOUBLE,
        ANSWER,
    ],
}  # fmt: skip


@pytest.mark.parametrize("cells", CASES.values(), ids=CASES)
def test_full_marks(grade, cells):
    result = grade(*cells)
    assert (scores(result), result.status) == (FULL, Status.GRADED)


def test_a_wrong_answer_gets_no_second_try(grade):
    assert scores(grade(DOUBLE, "answer = 41", CHECK_ANSWER, ANSWER)) == {"double": 2, "answer": 0}


def test_what_a_test_does_never_reaches_the_notebook(grade):
    spy = "def double(x):\n    open('seen', 'a').write(str(x))\n    return 2 * x"
    result = grade(spy, CHECK_DOUBLE, "raise ValueError(open('seen').read())", ANSWER)
    assert messages(result) == ["FileNotFoundError: [Errno 2] No such file or directory: 'seen'"]


def test_memory_that_copies_keep_is_not_held_against_the_student(tmp_path):
    names = [f"q{n}" for n in range(6)]
    tests = "".join(
        f"@pytest.mark.question('{name}')\ndef test_{name}(student): assert student.answer == 42\n"
        for name in names
    )
    cells = [f"big = None\nbig = b'x' * 200_000_000\ngrader.check('{name}')" for name in names]
    with kit.grader(kit.make_course(tmp_path, tests, limits="{memory_mb: 256}")) as grade:
        result = grade(ANSWER, *cells, "__import__('time').sleep(0.3)")
    assert (result.score(), result.status) == (6, Status.GRADED)


def prose(text):
    return {"cell_type": "markdown", "source": text}


ASK_TOTAL, ASK_OTHER = prose("Add one and two, in `total`."), prose("Set `other` to five.")
GIVEN = "total = 'used for something else'"


@pytest.fixture(scope="module")
def grade_unchecked(tmp_path_factory):
    master = kit.question("q1", "total = 3\ndef one(): return 1", ASK_TOTAL["source"])
    master += f"# %%\n{GIVEN}\n\n" + kit.question("q2", "other = 5", ASK_OTHER["source"])
    tests = """
    @pytest.mark.question("q1")
    def test_total(student): assert (student.total, student.one()) == (3, 1)

    @pytest.mark.question("q2")
    def test_other(student): assert student.other == 5
    """
    with kit.grader(kit.make_course(tmp_path_factory.mktemp("course"), tests, master)) as grade:
        yield grade


@pytest.mark.parametrize(
    ("cells", "points"),
    [
        ([ASK_TOTAL, "total = 3; one = lambda: 1", ASK_OTHER, "other = total = 5"], 1),
        ([ASK_TOTAL, "total = 1; one = lambda: 1", "total += 2", GIVEN, ASK_OTHER, "other = 5"], 1),
        ([ASK_TOTAL, "total = 3\ndef one(): return 0", ASK_OTHER, "other = 5", "def one(): return 1"], 1),
        ([ASK_TOTAL, "total = ...", ASK_OTHER, "other = 5; total = 3; one = lambda: 1"], 1),
        (["other = 5; total = 3; one = lambda: 1"], 1),
        ([ASK_TOTAL, "total = 4; one = lambda: 1", ASK_OTHER, "total = 3; other = total + 2"], 0),
    ],
)  # fmt: skip
def test_a_question_with_no_check_is_tested_where_its_answer_ends(grade_unchecked, cells, points):
    assert scores(grade_unchecked(*cells)) == {"q1": points, "q2": 1}
