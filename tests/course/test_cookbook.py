"""The recipes of docs/cookbook.md, run as they are written."""

import re
from pathlib import Path

import pytest

import kit

PAGE = (Path(__file__).parents[2] / "docs/cookbook.md").read_text()
SHARED, *CELLS = re.findall(r"(?s)```python\n# In the notebook\n(.*?)```", PAGE)
IMPORTS, *TESTS = re.findall(r"(?s)```python\n# In the test file\n(.*?)```", PAGE)
NAMES = [re.search(r'question\("(\w+)"', test)[1] for test in TESTS]
FULL = dict(zip(NAMES, [2, 2, 2, 1, 2, 1.5, 2, 4, 2], strict=True))

RIGHT = {
    "city_totals": "def city_totals(t): return t.pivot_table('total', 'city', aggfunc='sum').reset_index()[::-1]",
    "big_cities": "big_cities = 'select city from (select city, sum(total) t from orders group by 1) where t > 100 order by t'",
    "plot_trend": "def plot_trend(x, y):\n    b, a = np.polyfit(x, y, 1)\n    plt.figure()\n    plt.plot(x, y, 'o')\n    plt.axline((0, a), slope=b)\n    plt.xlabel('a'), plt.ylabel('b')\n    return plt.gca()",
    "outlier": "outlier = ' (b) '",
    "Scaler": "class Scaler:\n    def fit(self, X):\n        self.X = X\n        return self\n    def transform(self, X): return (X - self.X.mean(0)) / np.sqrt(self.X.var(0))",
    "share": "def share(a, b):\n    if not b or a > b: raise ValueError\n    return a / b",
    "chance_of_six": "import random\ndef chance_of_six(d, n): return sum(6 in random.choices(range(1, 7), k=d) for _ in range(n)) / n",
    "classify": "def classify(X, y, new): return [y[np.abs(X - row).sum(1).argmin()] for row in new]",
    "count_repeats": "def count_repeats(v):\n    v = sorted(v)\n    return sum(a == b for a, b in zip(v, v[1:]))",
}
WRONG = {
    "city_totals": ("def city_totals(t): return t.groupby('city', as_index=False).total.mean()", 0),
    "big_cities": ("big_cities = 'select distinct city from orders where total > 100'", 0),
    "plot_trend": (RIGHT["plot_trend"].replace("polyfit(x, y", "polyfit(y, x"), 0),
    "outlier": ("outlier = 'A, B, C'", 0),
    "Scaler": (RIGHT["Scaler"].replace("self.X.", "X."), 0),
    "share": (RIGHT["share"].replace(" or a > b", ""), 1),
    "chance_of_six": ("def chance_of_six(d, n): return 1 - (5 / 6) ** d", 0),
    "classify": (RIGHT["classify"].replace("for row in new]", "if n % 4 else 2 for n, row in enumerate(new)]"), pytest.approx(1.9, abs=0.3)),
    "count_repeats": ("def count_repeats(v): return sum(x in v[:n] for n, x in enumerate(v))", 1),
}  # fmt: skip


@pytest.fixture(scope="module")
def cookbook(tmp_path_factory):
    cells = [SHARED]
    for name, cell in zip(NAMES, CELLS, strict=True):
        begin, end = f"# BEGIN QUESTION\nname: {name}", "# END QUESTION"
        raw = [{"cell_type": "raw", "source": s} for s in (begin, "# BEGIN SOLUTION", "# END SOLUTION", end)]  # fmt: skip
        cells += [*raw[:2], cell, *raw[2:]]
    root = tmp_path_factory.mktemp("cookbook")
    kit.write(root / "grading.yml", f"seed: {kit.SEED}\nassignments:\n  hw:\n")
    kit.write(root / "reference/hw/hw.ipynb", kit.ipynb(*cells))
    kit.write(root / "tests/hidden/hw/test_hw.py", "\n\n".join([IMPORTS, *TESTS]))
    return root


def test_the_recipes_are_proved(cookbook):
    assert kit.autograder("release", cwd=cookbook).returncode == 0
    done = kit.autograder("verify", cwd=cookbook)
    assert done.returncode == 0, done.stdout + done.stderr


def test_they_tell_right_answers_from_wrong_ones(cookbook):
    with kit.grader(cookbook) as grade:
        right = grade(SHARED, *RIGHT.values())
        wrong = grade(SHARED, *(code for code, _ in WRONG.values()))
    assert kit.scores(right) == FULL
    assert kit.scores(wrong) == {name: score for name, (_, score) in WRONG.items()}
    assert wrong.status == "graded"
