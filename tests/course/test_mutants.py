import pytest

from autograder.course.master import Master
from autograder.course.mutants import MAX_PER_QUESTION, mutants
from autograder.notebook import Cell


def versions(source):
    master = Master(None, {}, frozenset(), {}, answer_cells={"q": [Cell(1, "code", source)]})
    return [each.cell.source.replace("  # SOLUTION", "") for each in mutants(master, "q")]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("é = a / b", ["é = a * b", "é = b / a"]),
        ("x = a - b * c", ["x = a + b * c", "x = a - b / c"]),
        ("x = a % b ** c", ["x = a // b ** c", "x = a % (b * c)"]),
        ("x = f(a, b, k=True)", ["x = f(b, a, k=True)", "x = f(a, b, k=False)"]),
        ("x = t.dropna().max()", ["x = t.dropna().min()", "x = t.max()"]),
        ("x = np.sqrt(a)", ["x = a"]),
        ("x = not a < 1", ["x = a < 1", "x = not a > 1", "x = not a < 2"]),
        ("model.fit(a)", ["pass"]),
        ("plt.plot(a, alpha=0.5, lw=2); plt.xlim(0, 1)", ["pass; plt.xlim(0, 1)"]),
        ("x = %time 1 + 1", []),
    ],
)
def test_each_changes_one_thing(source, expected):
    assert versions(f"{source}  # SOLUTION") == expected


def test_only_marked_code_is_changed_and_only_so_often():
    found = versions(f"given = 1 + 1\nx = {list(range(100))}  # SOLUTION")
    assert len(set(found)) == MAX_PER_QUESTION
    assert all(each.startswith("given = 1 + 1\n") for each in found)
