"""Telling a blank or foreign notebook from poor work."""

import pytest

from autograder.notebook import parse
from autograder.signature import AssignmentSignature
from autograder.submissions import screening
from kit import ipynb

HANDOUT = "import numpy as np", "def f(x):\n    ...", "total = ...", 'grader.check("q1")'
SOLVED = HANDOUT[0], "def f(x):\n    return 2 * x", "total = f(3)", HANDOUT[3]
SIGNATURES = {
    "course": AssignmentSignature("hw", frozenset({"q1", "f", "total"}), "hw", HANDOUT),
    "zip": AssignmentSignature("hw", frozenset({"q1"})),
}
UPLOADS = {
    "untouched": (HANDOUT, True),
    "with_a_stray_cell": ((*HANDOUT, "print(total)\nscratch = 1"), True),
    "with_a_comment": ((*HANDOUT[:2], "# to do\ntotal = ...", HANDOUT[3]), True),
    "helper_alone": (("scale = 2",), True),
    "the_same": (SOLVED, False),
    "another_answer": ((*SOLVED[:2], "total = 6", HANDOUT[3]), False),
    "a_fresh_start": ((*HANDOUT[:2], "total = 6", HANDOUT[3]), False),
    "answers_below_the_stubs": ((*HANDOUT, "def f(y):\n    return y + y"), False),
    "a_leftover_stub": ((HANDOUT[0], "def f(x):\n    return x + x\n    ...", *HANDOUT[2:]), False),
    "answers_from_a_module": ((*HANDOUT, "from mine import *"), False),
    "a_line_deleted": (SOLVED[1:], False),
}


def notebook(*cells):
    return parse("hw.ipynb", ipynb(*cells))


@pytest.mark.parametrize("signature", SIGNATURES.values(), ids=SIGNATURES)
@pytest.mark.parametrize(("cells", "is_refused"), UPLOADS.values(), ids=UPLOADS)
def test_what_may_follow_a_solved_notebook(signature, cells, is_refused):
    assert (
        screening.takes_answers_away(notebook(*cells), notebook(*SOLVED), signature) is is_refused
    )


def test_with_the_same_question_names_the_classs_own_work_tells_another_assignment():
    def filled(topic, answer):
        return notebook(
            *(f"# On {topic}, part {n}\nx = {answer}\ngrader.check('q1')" for n in range(30))
        )

    handout = screening.common_lines([filled("tables", n) for n in range(3)])
    found = [screening.is_other_work(filled(t, 9), SIGNATURES["zip"], handout) for t in ("tables", "plots")]  # fmt: skip
    assert found == [False, True]


def test_an_assignment_that_names_no_answers_takes_any_notebook():
    unnamed = AssignmentSignature("hw", frozenset())
    assert not screening.is_other_work(notebook(*SOLVED, *SOLVED), unnamed, set())
