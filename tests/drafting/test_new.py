"""`autograder new`: from a solved notebook to a proved assignment."""

import json

import pytest

import kit
from autograder.course.assignment import Course
from kit import autograder


def text(source):
    return {"cell_type": "markdown", "source": source}


GIVEN = """\
import sqlite3
import matplotlib.pyplot as plt, numpy as np, pandas as pd
from sklearn.linear_model import LinearRegression
from tools import shout
sales = pd.read_csv("https://example.org/files/sales.csv")
db = sqlite3.connect(":memory:")
sales.to_sql("sales", db)
np.random.seed(1)"""
SALES = "city,price,size\n" + "".join(f"c{n % 4},{n * 7 % 11 + 0.5},{n}\n" for n in range(24))
# Each question: the solution, a right answer that is written differently, and a wrong one.
QUESTIONS = {
    "means": (
        'means = (sales.groupby("city")\n    .price.mean())  # SOLUTION',
        "means = sales.pivot_table('price', 'city').price[::-1]",
        "means = sales.groupby('city').price.median()",
    ),
    "dear": (
        '### BEGIN SOLUTION\nmask = sales.price > 5\ndear = sales[mask].sort_values("price")\n### END SOLUTION\ndear.to_csv("dear.csv")',
        "dear = sales[::-1].query('price > 5').sort_values('price').reset_index(drop=True)",
        "dear = sales.query('price > 5')",
    ),
    "answer_3": ('(sales.price > 5).sum()  # SOLUTION', "answer_3 = len(dear)", "answer_3 = 3"),
    "sales": (
        'sales["cost"] = sales.price * sales["size"]  # SOLUTION',
        "sales = sales.assign(cost=sales.eval('price * size'), extra=1)",
        "sales['cost'] = sales.price",
    ),
    "spread": (
        "def spread(values, power=2):\n    # SOLUTION\n    return ((values - values.mean()) ** power).mean()\n\nspread(sales.price)",
        "def spread(v): return np.var(v)",
        "def spread(v): return np.var(sales.price)",
    ),
    "Counter": (
        "class Counter:\n    def __init__(self, step):\n        self.step, self.n = step, 0  # SOLUTION\n    def add(self, times):\n        # SOLUTION\n        self.n += self.step * times\n        return self.n\n\nc = Counter(5)\nc.add(3), c.add(10)",
        "class Counter:\n    def __init__(s, k): s.k, s.all = k, []\n    def add(s, t):\n        s.all.append(t)\n        return s.k * sum(s.all)",
        "class Counter:\n    def __init__(s, k): s.k = k\n    def add(s, t): return s.k * t",
    ),
    "model": (
        'model = LinearRegression().fit(sales[["size"]], sales.price)  # SOLUTION',
        "model = LinearRegression()\nmodel.fit(sales[['size']].to_numpy()[::-1], sales.price[::-1])",
        "model = LinearRegression(fit_intercept=False).fit(sales[['size']], sales.price)",
    ),
    "query": (
        'query = """\nSELECT city, MAX(price) FROM sales GROUP BY city\n"""  # SOLUTION',
        "query = 'select city, max(price) as top from sales group by 1 order by top desc'",
        "query = 'select city, min(price) from sales group by 1'",
    ),
    "plot": (
        '# SOLUTION\nplt.scatter(sales["size"], sales.price)\nplt.show()',
        "sales.plot('size', 'price', style='o')",
        "plt.scatter(sales.price, sales['size'])",
    ),
    "draw": (
        "def draw(values):\n    plt.hist(values)  # SOLUTION\n    plt.show()\n\ndraw(sales.price)",
        "def draw(v):\n    v.plot.hist(bins=7)",
        "def draw(v): plt.hist(v * 2)",
    ),
    "choice": ('choice = "C"  # SOLUTION', "choice = 'c'", "choice = 'A'"),
    "chance": (
        "chance = (np.random.rand(10_000) < 0.3).mean()  # SOLUTION",
        "import random\nchance = sum(random.random() < 0.3 for _ in range(10_000)) / 10_000",
        "chance = (np.random.rand(10_000) < 0.4).mean()",
    ),
}  # fmt: skip
BY_HAND = [
    "def unused(x):\n    return shout(x) * 1234567  # SOLUTION",
    "picked = sales.sample(3)  # SOLUTION",
    "broken = 1 / 0  # SOLUTION",
    text("Why?\n\n# BEGIN SOLUTION\nThe model answer.\n# END SOLUTION"),
]


@pytest.fixture(scope="module")
def drafted(tmp_path_factory):
    """The course, and what `new` printed."""
    folder = tmp_path_factory.mktemp("drafted")
    cells = [solution for solution, _, _ in QUESTIONS.values()]
    kit.write(folder / "solved.ipynb", kit.ipynb(text("# Sales: a lab"), GIVEN, *cells, *BY_HAND))
    files = {"sales.csv": SALES, "tools.py": "shout = str", "dear.csv": "old", "roster.csv": "a"}
    for name, content in files.items():
        kit.write(folder / name, content)
    assert autograder("init", "course", "--blank", cwd=folder).returncode == 0
    done = autograder("new", "lab", "--from", "../solved.ipynb", cwd=folder / "course")
    assert (done.returncode, done.stderr) == (0, "")
    assert autograder("release", cwd=folder / "course").returncode == 0
    return folder / "course", done.stdout


pytestmark = pytest.mark.xdist_group("drafted")


def test_the_draft_is_proved_as_it_stands(drafted):
    done = autograder("verify", cwd=drafted[0])
    assert done.returncode == 0, done.stdout + done.stderr


def test_right_answers_pass_however_they_are_written_and_wrong_ones_fail(drafted):
    def work(column):
        cells = [[each[column], f"grader.check('{name}')"] for name, each in QUESTIONS.items()]
        return GIVEN, *(cell for pair in cells for cell in pair)

    with kit.grader(drafted[0], "lab") as grade:
        assert kit.scores(grade(*work(1))) == dict.fromkeys(QUESTIONS, 1)
        wrong = grade(*work(2))
    assert kit.scores(wrong) == dict.fromkeys(QUESTIONS, 0)
    messages = [failure.message for failure in kit.failures(wrong)]
    assert "The plot has no histogram of the right values." in messages


def test_what_cannot_be_drafted_is_named_and_left_to_be_marked(drafted):
    root, said = drafted
    questions = Course.find(root).assignment("lab").master.questions
    manual = [name for name, settings in questions.items() if settings.get("manual")]
    assert manual == ["unused", "picked", "broken", "written"]
    assert "`unused` is not tested: it is never called in the notebook" in said
    assert "`picked` is not tested: it differs from run to run" in said
    assert "Its solution fails with ZeroDivisionError" in said


def test_students_get_the_inputs_and_no_answer(drafted):
    root = drafted[0]
    assert Course.find(root).assignment("lab").title == "Sales: a lab"
    assert (root.parent / "dear.csv").read_text() == "old"
    given = {path.name: path.read_text() for path in (root / "assignments/lab").rglob("*.*")}
    assert {name for name in given if name[:-3] not in QUESTIONS} == {"lab.ipynb", "sales.csv", "tools.py"}  # fmt: skip
    handout = "".join("".join(cell["source"]) for cell in json.loads(given["lab.ipynb"])["cells"])
    assert all(each in handout for each in ("Why?", "Define `dear`.", "answer_3 = ..."))
    assert not any(each in handout for each in ("model answer", "groupby", "SELECT", '"C"'))
    assert "have the shape (4,)" in given["means.py"]
    assert "shape" not in given["dear.py"]  # its length is the next answer


def test_from_an_empty_course_to_a_grade(tmp_path):
    autograder("init", ".", "--blank", cwd=tmp_path)
    assert "Add one with `autograder new NAME`" in autograder("verify", cwd=tmp_path).stderr
    settings = tmp_path / "grading.yml"
    settings.write_bytes(
        settings.read_bytes().replace(b"\n", b"\r\n") + b"\r\n# Mine.\r\nlimits:\r\n"
    )
    for command in ("new", "release", "verify"):
        done = autograder(command, "hw-1", cwd=tmp_path)
        assert done.returncode == 0, done.stdout + done.stderr
    assert b'  hw-1:\r\n    title: "A first assignment"\r\n\r\n# Mine.' in settings.read_bytes()
    assert "exists already" in autograder("new", "hw-1", cwd=tmp_path).stderr
    kit.write(tmp_path / "ana.ipynb", kit.ipynb("def discounted(a, b): return a - a * b / 100"))
    autograder("grade", "hw-1", "ana.ipynb", cwd=tmp_path)
    assert kit.grades(tmp_path / "results/hw-1")["ana"]["discounted"] == "1"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a", kit.ipynb("x = 1"), "is marked as an answer"),
        ("a", kit.ipynb("x = 1", "# BEGIN SOLUTION"), "cell 2, line 1: `# BEGIN SOLUTION` has no"),
        ("a", kit.ipynb("import os\nos._exit(1)  # SOLUTION"), "crashed Python"),
        ("a", b"{", "is cut short"),
        ("../a", kit.ipynb("x = 1  # SOLUTION"), "cannot name an assignment"),
    ],
)
def test_a_notebook_that_will_not_do_changes_nothing(tmp_path, name, content, message):
    settings = kit.write(tmp_path / "course/grading.yml", "seed: 1\nassignments:\n")
    solved = kit.write(tmp_path / "solved.ipynb", content)
    assert message in autograder("new", name, "--from", solved, cwd=settings.parent).stderr
    assert list(settings.parent.iterdir()) == [settings]
    assert settings.read_text() == "seed: 1\nassignments:\n"
