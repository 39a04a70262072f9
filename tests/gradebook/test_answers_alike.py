"""When two written answers are the same, and what a solution's rubric lists."""

import pytest

import kit
from autograder.gradebook.rubrics import listed_in
from autograder.notebook import parse
from autograder.submissions.dependencies import inputs_of
from autograder.submissions.selection import Submission


def inputs(*cells, **files):
    notebook = parse("hw.ipynb", kit.ipynb(*cells))
    above, named = inputs_of([notebook.cells[-1]], Submission(notebook, files))
    return [cell.source for cell in above], list(named)


@pytest.mark.parametrize(
    ("cell", "matters"),
    [
        ("history = model.fit(x)", True),
        ("print(model.fit(x))", True),
        ("%time model.fit(x)", True),
        ("y = x.pop('price')", True),
        ("x['a'] = 1", True),
        ("other = x.mean()", False),
        ("print(x)", False),
    ],
)
def test_a_plot_depends_on_what_changes_its_inputs(cell, matters):
    assert inputs(cell, "plot(model.predict(x))")[0] == [cell] * matters


def test_text_depends_on_the_pictures_that_it_shows():
    text = {"cell_type": "markdown", "source": "My data: ![](sketch.png)"}
    files = {"sketch.png": b"1", "data.csv": b"2"}
    assert inputs("sketch = 1", text, **files) == ([], ["sketch.png"])


def test_a_rubric_is_read_as_people_type_it():
    solution = (
        "It is linear.\n\n- +2: Right\n  * 0,5: Right\n- \u22121: Gives no\n  example\n- Other"
    )
    assert listed_in(solution) == [(2, "Right"), (0.5, "Right (+0.5)"), (-1, "Gives no example")]
