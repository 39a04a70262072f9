"""Regression assignments of three shapes, and classes of distinct answers, for every grader."""

import random
from dataclasses import dataclass
from itertools import cycle, islice, zip_longest
from pathlib import Path

import nbformat
import numpy as np
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

NAME = "regression"
SETUP = """\
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import statsmodels.api as sm
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import train_test_split

homes = pd.read_csv("homes.csv").dropna()
homes.describe()"""
PLOT = """\
plt.scatter(homes["area"], homes["price"], s={size})
plt.xlabel("area")
plt.ylabel("price")
plt.show()"""
_EXPLORING = (
    "homes.head(10)",
    "homes.corr()",
    'homes.groupby(homes["age"] // 20)["price"].agg(["mean", "std"])',
    'homes.sort_values("price").tail()',
    'plt.hist(homes["price"], bins=20)\nplt.show()',
)
_BOOTSTRAP = """\
slopes = []
for seed in range(3600):
    drawn = homes.sample(frac=1, replace=True, random_state=seed)
    slopes.append(LinearRegression().fit(drawn[["area", "age"]], drawn["price"]).coef_[0])
np.percentile(slopes, [2.5, 97.5])"""


@dataclass(frozen=True)
class Question:
    name: str
    right: str
    slip: tuple[str, str]  # turns the right answer into a wrong one
    check: str  # with `{}` for the answer

    def numbered(self, number: int) -> "Question":
        name = f"{self.name}_{number}"
        return Question(name, self.right.replace(self.name, name), self.slip, self.check)


_QUESTIONS = (
    Question(
        "fit_line",
        "def fit_line(x, y):\n"
        "    slope = ((x - x.mean()) * (y - y.mean())).sum() / ((x - x.mean()) ** 2).sum()\n"
        "    return y.mean() - slope * x.mean(), slope",
        ("- slope *", "+ slope *"),
        "assert np.allclose({}(np.arange(9.0), 3 + 2 * np.arange(9.0)), (3, 2))",
    ),
    Question(
        "rmse",
        "def rmse(y, guess):\n    return np.sqrt(np.mean((y - guess) ** 2))",
        ("np.sqrt", "abs"),
        "assert np.isclose({}(np.zeros(4), np.full(4, 3.0)), 3)",
    ),
    Question(
        "held_out_score",
        "train, test = train_test_split(homes, test_size=0.2, random_state=42)\n"
        'model = LinearRegression().fit(train[["area", "age"]], train["price"])\n'
        'held_out_score = model.score(test[["area", "age"]], test["price"])',
        ('"area", "age"', '"age"'),
        "assert 0.9 < {} < 1",
    ),
    Question(
        "weakest",
        'fit = sm.OLS(homes["price"], sm.add_constant(homes[["area", "age", "door"]])).fit()\n'
        'weakest = fit.pvalues.drop("const").idxmax()',
        ("idxmax", "idxmin"),
        'assert {} == "door"',
    ),
)


@dataclass(frozen=True)
class Work:
    questions: tuple[Question, ...]
    asides: tuple[str, ...] = ()  # cells that no test looks at, one after each of the first answers
    prompts: bool = False  # whether a text cell introduces each question

    @property
    def solution(self) -> "Student":
        answers = [question.right for question in self.questions]
        return Student("", answers, PLOT.format(size=5), len(answers))


SMALL = Work(_QUESTIONS)
SLOW = Work(_QUESTIONS, (_BOOTSTRAP,))
LONG = Work(  # 100 cells
    tuple(question.numbered(n) for n, question in enumerate(islice(cycle(_QUESTIONS), 25))),
    tuple(islice(cycle(_EXPLORING), 21)),
    prompts=True,
)


@dataclass(frozen=True)
class Student:
    name: str
    answers: list[str]
    plot: str
    score: int


def make_class(work: Work, size: int) -> list[Student]:
    """One answer in five is wrong, and no two students have the same code in any answer."""
    chance = random.Random(size)
    students = []
    for number in range(size):
        wrong = [chance.random() < 0.2 for _ in work.questions]
        answers = [
            f"attempt = {chance.getrandbits(40)}\n"
            + (q.right.replace(*q.slip) if slips else q.right)
            for q, slips in zip(work.questions, wrong, strict=True)
        ]
        plot = PLOT.format(size=5 + number / 100)
        students.append(Student(f"s{number:04}", answers, plot, wrong.count(False)))
    return students


def write_data(folder: Path) -> None:
    area, age, door, noise = np.random.default_rng(0).uniform(0, 100, size=(4, 300))
    table = np.column_stack([area, age, door, 50 + 3 * area - age + noise / 4])
    folder.mkdir(parents=True, exist_ok=True)
    np.savetxt(folder / "homes.csv", table, "%.2f", ",", header="area,age,door,price", comments="")


def cells(work: Work, student: Student, *, otter: bool) -> list[nbformat.NotebookNode]:
    """With `otter`, as its handouts are: a cell to start it, and a check after each answer."""
    found = [new_markdown_cell("# Regression")]
    if otter:
        found.append(new_code_cell("import otter\ngrader = otter.Notebook()"))
    found.append(new_code_cell(SETUP))
    for question, answer, aside in zip_longest(work.questions, student.answers, work.asides):
        if work.prompts:
            found.append(new_markdown_cell(f"## Write `{question.name}`"))
        check = f'grader.check("{question.name}")' if otter else None
        found += map(new_code_cell, filter(None, (answer, check, aside)))
    return [*found, new_code_cell(student.plot)]


def write_notebook(path: Path, content: list[nbformat.NotebookNode]) -> None:
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=content, metadata={"kernelspec": kernel}), path)
