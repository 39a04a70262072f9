"""The exact words that a student reads."""

import base64
import contextlib

import pytest

from autograder.course.assignment import Course
from autograder.grading.local import Job, LocalBackend
from autograder.notebook import parse
from autograder.results import Failure, Frame, Problem
from autograder.submissions.selection import Submission
from kit import ANSWER, MASTER, failures, ipynb, make_course, messages


def test_a_wrong_value_shows_the_call_and_both_values(grade):
    small, large = failures(grade("def double(x):\n    print('hi')\n    return 7", ANSWER))
    assert small == Failure("Got 7, expected 6.", "double(x)", (("x", "3"),), "7", "6", "hi\n")
    wanted = 2 * int(large.inputs[0][1])
    assert large.message == f"Got 7, expected {wanted}."


def test_an_error_shows_the_students_own_lines(grade):
    result = grade("def half(x):\n    return x / 0", "def double(x):\n    return half(x)", ANSWER)
    frames = Frame(2, 2, "return half(x)", "double"), Frame(1, 2, "return x / 0", "half")
    assert failures(result)[0].message == "`double(x)` raised ZeroDivisionError."
    assert failures(result)[0].problem == Problem("ZeroDivisionError: division by zero", frames)


def test_a_name_that_is_missing_shows_its_cells_error(grade):
    failure = failures(grade(ANSWER, "def double(x)\n    return 2 * x"))[0]
    assert failure.message == "`double` is missing because cell 2 failed."
    assert failure.problem == Problem("SyntaxError: expected ':'", (Frame(2, 1, "def double(x)"),))


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("x = 1", "`double` is not defined."),
        ("doubel = abs", "`double` is not defined. You have `doubel`: check the spelling."),
        ("def double(x):\n    ...", "`double` is not written yet: it still holds the handout's placeholder."),
        ("def double(x): print(2 * x)", "`double` returned `None`. It prints its answer: `return` it instead."),
        ("double = 5", "The test could not use what came back (TypeError: 'int' object is not callable)."),
        ("double = lambda x: (n for n in [x])", "Got a generator, expected a number."),
        (
            "double = lambda x: two * x\ntwo = 1 / 0",
            "`double(x)` raised NameError. `two` is missing because cell 2 failed: "
            "ZeroDivisionError: division by zero",
        ),
        (
            "def double(x):\n    (a := []).append(a)\n    return a",
            "`double(x)` is too large to check: it is nested too deeply, or contains itself.",
        ),
    ],
)  # fmt: skip
def test_messages(grade, code, message):
    assert failures(grade(ANSWER, code))[0].message == message


@pytest.mark.parametrize("body", ["return 0", "return None", "return 'a'", "raise ValueError"])
def test_no_hidden_source_is_shown(grade, body):
    result = grade(f"def double(x): {body}")
    assert len(failures(result)) == 3
    for secret in "secret", "reference.", "x + x", "assert":
        assert secret not in repr(result)


def test_text_that_cannot_be_stored_or_printed_is_replaced(grade):
    result = grade(r"raise ValueError('\x1b[2J\ud800')")
    assert result.problems[0].message == "ValueError: \ufffd[2J\ufffd"


def test_figures_are_drawn_only_for_whoever_asks(course):
    plot = "import matplotlib.pyplot as plt\nplt.plot([1, 2])"
    work = Submission(parse("hw.ipynb", ipynb(f"{plot}\nplt.show()\n{plot}", "1 / 0", plot)), {})
    with contextlib.closing(LocalBackend(Job(Course.find(course).assignment("hw")))) as judges:
        drawn, graded = judges.grade(work, purpose="draw"), judges.grade(work)
    assert [figure.cell for figure in drawn.figures] == [1, 1, 3]
    assert base64.b64decode(drawn.figures[0].png).startswith(b"\x89PNG")
    assert (drawn.verdicts, graded.figures) == ((), ())


def test_a_notebook_cannot_read_the_data_that_is_for_grading_alone(tmp_path):
    master = MASTER.replace("files: [prices.csv, ../data]", "files: [prices.csv]\n# autograder_files: [../data]")  # fmt: skip
    shared = "f'{os.environ[\"HOME\"]}/../shared/{n}/Shared.csv'"
    cells = [f"raise ValueError(open({path!r}).read())" for path in ("../data/Shared.csv", "/hub/Shared.csv", "/hub/prices.csv")]  # fmt: skip
    cells.append(f"import os\nassert not any(os.path.lexists({shared}) for n in range(2))")
    work = Submission(parse("hw.ipynb", ipynb(*cells)), {})
    assignment = Course.find(make_course(tmp_path, master=master)).assignment("hw")
    with contextlib.closing(LocalBackend(Job(assignment))) as judges:
        checked, graded = judges.grade(work, purpose="check"), judges.grade(work)
    for result in checked, graded:
        kinds = [message.partition(":")[0] for message in messages(result)]
        assert kinds == ["FileNotFoundError", "FileNotFoundError", "ValueError"]
