"""Feedback that names the mistake, and a mistake that costs once."""

import pytest

import kit
from kit import failures, scores

PARTS = {
    "mean": "def mean(xs): return sum(xs) / len(xs)  # the reference's secret",
    "spread": "def spread(xs): return min(xs) - mean(xs), max(xs) - mean(xs)",
    "middle": "middle = mean([1, 2, 6])",
    "shuffled": "import random\ndef shuffled(xs): return random.sample(xs, len(xs))",
}
TESTS = """
question = pytest.mark.question

@question("mean")
@pytest.mark.parametrize("size", [2, 5])
def test_mean(student, reference, rng, size):
    call = record(student.mean, xs := rng.random(size).tolist())
    assert_close(call.value, reference.mean(xs))
    assert not call.changed

@question("spread", builds_on="mean")
def test_spread(student, reference):
    assert_close(student.spread([1, 2, 6]), reference.spread([1, 2, 6]))

@question("middle", builds_on=["mean"])
def test_middle(student):
    assert_close(student.middle, 3)

@question("shuffled")
def test_shuffled(student):
    out = student.shuffled(list(range(30)))
    assert len(out) == 30
    assert len(set(out)) == 30
"""
MISTAKES = {
    "mean/short": 'def mean(xs):\n    """Divide by n."""\n    return sum(xs) / (len(xs) - 1)',
    "mean/total": '"""You forgot\nto divide."""\nmean = sum',
    "spread/raw": '"""Subtract the mean."""\nspread = lambda xs: (min(xs), max(xs))',
    "shuffled/repeats": '"""Draw without replacement."""\nshuffled = lambda xs: random.choices(xs, k=30)',
}
WRONG_MEAN = "def mean(xs): return 100"


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    master = "".join(
        f"# %% [raw]\n# # BEGIN QUESTION\n# name: {name}\n\n# %%\n{code}\n\n# %% [raw]\n# # END QUESTION\n\n"
        for name, code in PARTS.items()
    )
    for name, code in MISTAKES.items():
        kit.write(root / f"reference/hw/mistakes/{name}.py", code)
    with kit.grader(kit.make_course(root, TESTS, master)) as grade:
        yield lambda **changed: grade(*(PARTS | changed).values())


@pytest.mark.parametrize(
    ("changed", "hint"),
    [
        ({"mean": "import numpy\nmean = lambda v: numpy.mean(v) * len(v) / (len(v) - 1)"}, "Divide by n."),
        ({"mean": "mean = lambda v: sum(reversed(v))"}, "You forgot to divide."),
        ({"shuffled": "import numpy\nshuffled = lambda v: numpy.random.choice(v, 30)"}, "Draw without replacement."),
        ({"spread": "spread = lambda xs: [3, -2]"}, "The values are right, but in the wrong order."),
        ({"mean": "mean = lambda v: (sum(v) / len(v), v.clear())[0]"}, "`mean` changes its argument `v`. Work on a copy."),
        ({"mean": WRONG_MEAN}, ""),
        ({"mean": "mean = lambda v: sum(v) / (len(v) - 1) if len(v) > 2 else 0"}, ""),
        ({"shuffled": "shuffled = lambda v: v[1:]"}, ""),
    ],
)  # fmt: skip
def test_a_hint_is_given_for_behaviour_and_for_nothing_else(grade, changed, hint):
    assert {failure.hint for failure in failures(grade(**changed))} == {hint}


@pytest.mark.parametrize(
    "mean", [WRONG_MEAN, "def mean(xs):\n    ...", "", "mean = lambda xs: 1 / 0"]
)
def test_one_mistake_costs_once(grade, mean):
    result = grade(mean=mean)
    assert scores(result) == {"mean": 0, "spread": 1, "middle": 1, "shuffled": 1}
    remarks = [verdict.remark for verdict in result.verdicts if verdict.remark]
    assert (
        remarks
        == ["Tried with the solution's `mean` in place of yours, so that a mistake costs once."] * 2
    )


def test_a_stand_in_that_is_never_called_is_not_mentioned(grade):
    result = grade(mean=WRONG_MEAN, spread="spread = sorted", middle="middle = 3")
    assert [verdict.remark for verdict in result.verdicts if verdict.remark] == []


def test_a_second_mistake_still_costs_and_is_named(grade):
    result = grade(mean=WRONG_MEAN, spread="spread = lambda xs: (min(xs), max(xs) + 0 * mean(xs))")
    assert scores(result)["spread"] == 0
    assert failures(result)[-1].hint == "Subtract the mean."


@pytest.mark.parametrize(
    "probe",
    ["__import__('inspect').getsource(mean)", "mean(object())", "mean([])", "repr(vars(mean))"],
)
def test_a_stand_in_gives_nothing_of_its_code_away(grade, probe):
    result = grade(mean=WRONG_MEAN, spread=f"spread = lambda xs: {probe}")
    assert scores(result) == {"mean": 0, "spread": 0, "middle": 1, "shuffled": 1}
    assert "secret" not in repr(result)
    assert "len(xs)" not in repr(result)
