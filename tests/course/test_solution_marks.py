"""What students get in place of the code that is marked as the solution."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import kit
from autograder.course import release
from autograder.course.assignment import Course
from autograder.course.cell_code import parse_cell
from autograder.course.formats.otter.solution_marks import BadMark, strip
from autograder.errors import UserError

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")  # otter's own

STRIPPED = {
    'query = """\nSELECT secret\n""" # SOLUTION': "query = ...",
    "top = (table  # SOLUTION\n    .secret()\n    .head(2))\ntop": "top = ...\ntop",
    "m = Ridge(\n    secret=1,  # SOLUTION\n    b=2,\n)": "m = ...",
    'df["a"] = secret(df["b"], axis=1) # SOLUTION': 'df["a"] = ...',
    "df.loc[df.secret < 0] = 0 # SOLUTION": "...",
    "total += secret # SOLUTION": "...",
    "secret == 3 # SOLUTION": "...",
    "a, b = secret() #SOLUTION": "a, b = ..., ...",
    "a: float = secret # SOLUTION: why": "a: float = ...",
    "a = secret; b = secret # SOLUTION": "a = ...",
    "def f(x):\n    y = 1\n    return g(x,\n        secret) # SOLUTION": "def f(x):\n    y = 1\n    return ...",
    "@secret\ndef f(x, n=2): return secret # SOLUTION": "def f(x, n=2):\n    ...",
    "for a in secret: # SOLUTION\n    b = secret # SOLUTION\nb": "...\nb",
    "if a:\n    b\nelif secret: # SOLUTION\n    c": "...",
    "a = 1\n# SOLUTION\nb = secret\n\nc = secret": "a = 1\n...",
    "def f():\n    # SOLUTION\n    if a:\n        secret\n    secret\nf()": "def f():\n    ...\nf()",
    "a = secret(\n) # SOLUTION NO PROMPT\nb = 1": "b = 1",
    "### BEGIN SOLUTION\nsecret\n### END SOLUTION\na": "...\na",
    "#begin solution\nsecret\n#end solution": "...",
    "%matplotlib inline\n!pip install \\\n  x\nn = (7\n  % secret) # SOLUTION": "%matplotlib inline\n!pip install \\\n  x\nn = ...",
    "rows = %sql SELECT secret \\\n FROM t # SOLUTION": "rows = ...",
    "%%time\na = secret(\n) # SOLUTION\na": "%%time\na = ...\na",
    "%%sql\nSELECT secret\nFROM t -- # SOLUTION": "%%sql\n...",
    "é = 'é' + secret # SOLUTION": "é = ...",
}


@pytest.mark.parametrize("source", STRIPPED)
def test_the_whole_marked_statement_goes(source):
    assert strip(source) == STRIPPED[source]


@given(st.data(), st.lists(st.sampled_from([" + secret", " + f(k=secret)", " + d['secret']", ' + """\nsecret\n"""']), min_size=1, max_size=4), st.booleans())  # fmt: skip
def test_a_mark_on_any_line_of_a_statement_hides_all_of_it(data, terms, in_function):
    lines = "\n".join(["    a = (secret", *terms, ")"]).split("\n")
    lines[data.draw(st.integers(0, len(lines) - 1))] += " # SOLUTION"
    stripped = strip("\n".join(["def f():" if in_function else "if given:", *lines, "    given"]))
    assert stripped.endswith(":\n    a = ...\n    given")
    assert parse_cell(stripped)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("a\n# BEGIN SOLUTION\nb", "line 2: `# BEGIN SOLUTION` has no `# END SOLUTION`."),
        ("a\n# END SOLUTION", "line 2: `# END SOLUTION` has no `# BEGIN SOLUTION`."),
        ("a = (1,\n2)\n# SOLUTION", "line 3: this `# SOLUTION` has no code beside or below it."),
        ("a = (1 # SOLUTION", "line 1: the code around this `# SOLUTION` is not valid Python."),
    ],
)
def test_a_mark_that_is_unclear_is_refused(source, message):
    with pytest.raises(BadMark) as raised:
        strip(source)
    assert str(raised.value) == message


def released(root, answer, after=""):
    before = "# %% [raw]\n# # BEGIN QUESTION\n# name: q\n\n# %% [raw]\n# # BEGIN SOLUTION\n\n# %%\n"
    end = "\n\n# %% [raw]\n# # END SOLUTION\n\n# %% [raw]\n# # END QUESTION\n\n"
    kit.make_course(root, master=before + answer + end + after)
    release.release(Course.find(root).assignment("hw"))
    return (root / "assignments/hw/hw.ipynb").read_text()


def test_no_marked_code_reaches_the_handout(tmp_path):
    answer = 'q = """\nSELECT secret\n""" # SOLUTION\nr = secret(1)  # solution'
    handout = released(tmp_path, answer, "# %%\ns = secret(2)  # SOLUTION\nt = 3  # solution")
    assert "secret" not in handout
    assert all(line in handout for line in ("q = ...", "r = ...", "s = ...", "t = 3"))


@pytest.mark.parametrize(
    ("answer", "after", "message"),
    [
        ("a = 1  # SOLUTOIN", "", "Nothing is marked in the solution of `q`"),
        ("def f():\n    return 1  # SOLUTION NO PROMPT", "", "this cell is not valid Python"),
        ("a = secret(1, 2, 3)  # SOLUTION", "# %%\na = secret(1, 2, 3)", "holds the solution in cell 3"),
        ("a = 1  # SOLUTION", "# %% [markdown]\n# It is 1.  # SOLUTION", "a solution that was not removed"),
        ("# BEGIN SOLUTION\na = 1", "", "hw.py, cell 3, line 1: `# BEGIN SOLUTION` has no"),
    ],
)  # fmt: skip
def test_a_handout_that_leaks_or_cannot_compile_is_not_written(tmp_path, answer, after, message):
    with pytest.raises(UserError, match=message):
        released(tmp_path, answer, after)
    assert not (tmp_path / "assignments").exists()


def test_a_step_of_the_answer_may_be_in_a_worked_example(tmp_path):
    answer = "model = LinearRegression()  # SOLUTION\nmodel.fit(x, secret)  # SOLUTION"
    assert "secret" not in released(tmp_path, answer, "# %%\nmodel = LinearRegression()")
