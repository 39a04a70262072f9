"""Finding each question's answer in a notebook, and showing it."""

import json

import pytest

import kit
import web_kit
from autograder.course.assignment import Course
from autograder.notebook import parse
from autograder.reports.markup import markdown, remark
from autograder.reports.saved import Output, Saved

QUESTIONS = ["double", "answer", "essay", "plot"]
SOURCES = [kit.DOUBLE], [kit.ANSWER], ["It is linear."], [web_kit.PLOT]
ANSWERS = dict(zip(QUESTIONS, SOURCES, strict=True))


def text(source):
    return {"cell_type": "markdown", "source": source}


def show(cell):
    content = kit.ipynb(cell)
    return Saved(content).show(parse("hw.ipynb", content).cells[0])


@pytest.fixture
def cells(released):
    filled = json.loads(web_kit.work(released))["cells"]
    return [cell | {"source": "".join(cell["source"])} for cell in filled]


@pytest.fixture
def answers(released):
    locator = Course.find(released).assignment("hw").master.locator

    def answers(cells):
        found = locator.answers(parse("hw.ipynb", kit.ipynb(*cells)), QUESTIONS)
        return {question: [cell.source for cell in own] for question, own in found.items()}

    return answers


def test_a_filled_in_handout(cells, answers):
    assert answers(cells) == ANSWERS


def test_without_otters_markers_or_checks(cells, answers):
    bare = [c | {"source": c["source"].replace("QUESTION", "")} for c in cells if "grader" not in c["source"]]  # fmt: skip
    bare = [c | {"source": c["source"].replace("<!-- END  -->", "").replace("<!-- BEGIN  -->", "")} for c in bare]  # fmt: skip
    assert answers(bare) == ANSWERS


def test_with_prompts_that_were_reworded_since(cells, answers):
    reworded = [c | {"source": c["source"].replace(" the ", " a ").replace("Why", "How")} for c in cells]  # fmt: skip
    found = answers(reworded)
    assert [found[question][-1] for question in QUESTIONS] == [own[0] for own in SOURCES]


def test_an_answer_in_added_cells_or_in_the_prompt_is_shown(cells, answers):
    at = next(n for n, cell in enumerate(cells) if "Why does" in cell["source"])
    cells[at]["source"] += "\n\nTyped here."
    cells.insert(at + 2, text("And more."))
    first, *rest = answers(cells)["essay"]
    assert (first.endswith("Typed here."), rest) == (True, ["It is linear.", "And more."])


@pytest.mark.parametrize("added", [text("At the bottom."), {"source": "# A note to the grader"}])
def test_an_answer_below_the_invisible_end_of_its_question_is_shown(cells, answers, added):
    assert answers([*cells, added])["plot"] == [web_kit.PLOT, added["source"]]


def test_the_placeholder_is_no_answer(released, answers):
    blank = json.loads((released / "assignments/hw/hw.ipynb").read_text())["cells"]
    assert answers([text("At the top."), *blank])["essay"] == ["At the top."]


def test_a_notebook_of_answers_alone(answers):
    found = answers([kit.ANSWER, text("My essay."), kit.DOUBLE])
    assert (found["double"], found["answer"]) == ([kit.DOUBLE], [kit.ANSWER])
    assert "My essay." in found["essay"]


def test_one_notebook_prints_its_report(root):
    notebook = web_kit.work(root, double="def double(x):\n    return 1 / 0", answer="answer = 41")
    printed = kit.autograder(
        "grade", "hw", kit.write(root / "ana.ipynb", notebook), cwd=root
    ).stdout
    assert printed.startswith("hw, ana: 0 / 3\n\ndouble: 0 / 2\n  Failed: Doubles 3.\n")
    assert "    Cell 3, line 2: return 1 / 0\n    ZeroDivisionError" in printed
    assert (
        "answer: 0 / 1\n  Failed: Knows the answer.\n    Got 41, expected 42.\n    Name: answer\n"
        "    Value: 41\n    Expected: 42\n  Your cell 6:\n    answer = 41\n"
    ) in printed
    page = (root / "results/hw/feedback/ana.html").read_text()
    assert '<span class="blamed">    return 1 / 0' in page
    assert ("It is linear." in page, "marking guide" in page) == (True, False)


@pytest.mark.parametrize(
    "source",
    ["$x^2$", "a $$x$$ b", "$ x $", r"\begin{align}a &= b\end{align}", "| a |\n|-|\n| $x$ |"],
)
def test_formulas_are_set(source):
    assert "<math" in markdown(source)


@pytest.mark.parametrize("source", [r"$\frac$", r"$\def\a{\a\a}\a$", f"${'x' * 2000}$"])
def test_a_formula_that_cannot_be_set_is_shown_as_written(source):
    assert markdown(source) == f"<p><span><code>{source[1:-1]}</code></span></p>\n"


def test_prices_and_brackets_in_a_comment_stay_text():
    assert remark("Is <b> $5 or $6 * `x`?") == "Is &lt;b&gt; $5 or $6 * <code>x</code>?"


def test_a_pasted_image_is_shown():
    cell = text("![](attachment:a%20b.png)") | {"attachments": {"a b.png": {"image/png": "QQ==\n"}}}
    assert 'src="data:image/png;base64,QQ=="' in show(cell).source


@pytest.mark.parametrize(
    ("outputs", "shown"),
    [
        ([{"output_type": "stream", "text": ["\x1b[31ma\n", "b"]}], [Output("text", "a\nb")]),
        ([{"ename": "KeyError", "evalue": "1"}], [Output("text", "KeyError: 1")]),
        ([{"png": "QQ=="}], [Output("image", "data:image/png;base64,QQ==")]),
        ([{"data": {"text/html": "<script>x</script>", "text/plain": "p"}}], [Output("text", "p")]),
        ([{"data": {"text/plain": 3}}, 7], []),
        (None, []),
    ],
)
def test_saved_outputs(outputs, shown):
    assert show({"source": "x", "outputs": outputs}).outputs == shown


def test_a_notebook_that_is_slow_to_set_goes_on_as_plain_text(monkeypatch):
    monkeypatch.setattr("autograder.reports.saved._SECONDS", -1)
    assert show(text("<b>$x$")).source == "&lt;b&gt;$x$"
