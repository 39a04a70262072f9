"""A wrong function, variable or class costs its own question, and none that is built on it."""

import pytest

import kit
from kit import scores

PARTS = {
    "q1": "def double(x): return 2 * x",
    "q2": "def quad(x): return double(double(x))",
    "q3": "prices = [3, 987654]",
    "q4": "cheapest = min(prices)",
    "q5": "class Box:\n    def get(self): return 5",
    "q6": "class Crate(Box): pass\ngot = Crate().get() + cheapest",
    "q7": "prices = prices[:1]",
}
CHECKS = [
    ("q1", "double(3) == 6"),
    ("q2", "quad(3) == 12"),
    ("q3", "prices == [3, 987654]"),
    ("q4", "prices[0] == 3"),
    ("q4", "cheapest == 3"),
    ("q5", "Box().get() == 5"),
    ("q6", "got == 8"),
    ("q7", "prices == [3]"),
]
FULL = dict.fromkeys(PARTS, 1) | {"q4": 2}


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    master = "".join(kit.question(name, code) for name, code in PARTS.items())
    tests = "".join(
        f"@pytest.mark.question('{name}')\ndef test_{n}(student): assert student.{check}\n"
        for n, (name, check) in enumerate(CHECKS)
    )
    with kit.grader(kit.make_course(tmp_path_factory.mktemp("course"), tests, master)) as grade:
        yield lambda **changed: grade(
            *(
                cell
                for name, code in (PARTS | changed).items()
                for cell in (code, f"grader.check('{name}')")
            )
        )


def lost(result):
    return {name for name, points in scores(result).items() if points < FULL[name]}


def excused(result):
    return {verdict.test.question for verdict in result.verdicts if verdict.remark}


@pytest.mark.parametrize(
    ("changed", "wrong", "mentioned"),
    [
        ({"q1": "def double(x): return x"}, {"q1"}, {"q2"}),
        ({"q5": "class Box:\n    get = lambda self: 4"}, {"q5"}, {"q6"}),
        ({"q3": "prices = [3]\nprices.append(1)"}, {"q3"}, {"q4", "q6"}),
        ({"q3": "", "q7": "prices = [3]"}, {"q3"}, {"q4", "q6"}),
        ({"q3": "prices = [2]"}, {"q3", "q7"}, {"q4", "q6"}),
        ({"q1": "def double(x): return x", "q2": "def quad(x): return double(x)"}, {"q1", "q2"}, set()),
    ],
    ids=["function", "class", "changed in place", "left out", "bound again", "wrong anyway"],
)  # fmt: skip
def test_a_mistake_costs_once_with_nothing_listed(grade, changed, wrong, mentioned):
    result = grade(**changed)
    assert (lost(result), excused(result)) == (wrong, mentioned)


def test_substitutes_alone_earn_nothing(grade):
    assert grade(**dict.fromkeys(PARTS, "pass")).score() == 0


def test_a_substituted_value_is_never_shown(grade):
    result = grade(q3="prices = [2]", q4="cheapest = str(prices)\nraise ValueError(prices)")
    assert scores(result)["q4"] == 1
    assert "987654" not in repr(result)
