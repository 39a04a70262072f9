"""Drafts the tests of variables and plots, from what they were in several runs of the notebook."""

import re
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from autograder.drafting import comparison
from autograder.drafting.answers import Answer
from autograder.drafting.comparison import Comparison
from autograder.drafting.draft import CannotDraft, DraftTest
from autograder.drafting.probe import Observation
from autograder.drafting.public_checks import public_check
from autograder.judge.objects.compare import is_identical
from autograder.testing.drawing import Drawing

SIMULATION_RUNS = 12
_SPREADS = 7  # standard deviations: a right answer is beyond them about once in 30,000
_RANDOM = "differs from run to run, so right answers differ too"


class NeedsMoreRuns(Exception):
    """The value is a random number, whose spread takes `SIMULATION_RUNS` runs to measure."""


def draft_variable(
    name: str, answer: Answer, runs: list[Observation], secret_counts: set[int]
) -> DraftTest:
    """`secret_counts` are numbers that the public check must not give as a size."""
    seen = runs[0]
    if not seen.values[name]:
        raise CannotDraft(f"is a {seen.kinds[name]}, which has no data to compare")
    if any(run.values.get(name, {}).keys() != seen.values[name].keys() for run in runs):
        raise CannotDraft(_RANDOM)
    comparison.refuse_ambiguous(answer.code)
    body = []
    for view in seen.values[name]:
        body += _compare(name, view, answer, [run.values[name][view] for run in runs], seen)
    return DraftTest(
        name,
        f"Checks the value of `{name}`.",
        body,
        public_check(name, answer, runs, secret_counts),
        f"`{name}`",
    )


def draft_plot(runs: list[Observation]) -> DraftTest:
    assert runs[0].plot
    first = Drawing.of(runs[0].plot)
    if any(not run.plot or Drawing.of(run.plot).lacks(first) for run in runs[1:]):
        raise CannotDraft(_RANDOM)
    return DraftTest(
        "plot", "The plot shows the right data.", ["assert_same_plot(student, reference)"], []
    )


def _compare(
    name: str, view: str, answer: Answer, values: list[Any], seen: Observation
) -> list[str]:
    value, before, code = values[0], seen.before.get(name), answer.code
    actual = comparison.expand(view, f"student.{name}", "student")
    expected = comparison.expand(view, f"reference.{name}", "reference")
    if ".execute(" in view:
        return Comparison({} if "order by" in code.lower() else {"ordered": False}).code(
            actual, expected
        )
    if literal := comparison.typed_in(code, name):
        return _compare_typed(actual, expected, value, literal)
    if columns := _changed_columns(before, value):  # so that a mistake in another costs nothing
        actual, expected = f"{actual}[{columns!r}]", f"{expected}[{columns!r}]"
        values, before = [each[columns] for each in values], None
    rule = comparison.choose(values[0], code, is_approximate=seen.is_approximate)
    if not all(rule.accepts(each, values[0]) for each in values[1:]):
        return _compare_random(actual, values, code)
    if before is not None and rule.accepts(before, value):  # it changes only an order or labels
        rule = Comparison({})
        if rule.accepts(before, value):
            raise CannotDraft("has the same values as before the cell")
    return rule.code(actual, expected)


def _compare_typed(actual: str, expected: str, value: Any, literal: str) -> list[str]:
    """Compare an answer that is typed in, and not computed."""
    if isinstance(value, str) and re.fullmatch("[A-Ha-h]", value):
        return [f"assert_choice({actual}, {expected})"]
    if isinstance(value, str) and len(value.split()) > 3:
        raise CannotDraft("is a sentence, which right answers would word differently")
    decimals = len(literal.partition(".")[2])
    is_rounded = type(value) is float and len(re.sub(r"\D", "", literal).strip("0")) > 1
    options = {"atol": float(f"5e-{decimals + 1}")} if is_rounded and "e" not in literal else {}
    return Comparison(options).code(actual, expected)


def _changed_columns(before: Any, after: Any) -> list[str]:
    """The columns that were added or changed, if that is all that happened to a table."""
    if not isinstance(before, pd.DataFrame) or not isinstance(after, pd.DataFrame):
        return []
    is_simple = after.columns.is_unique and all(type(name) is str for name in after)
    if not is_simple or not before.index.equals(after.index) or set(before) - set(after):
        return []
    return [c for c in after if c not in before or not is_identical(after[c], before[c])]


def _compare_random(actual: str, values: list[Any], code: str) -> list[str]:
    """Compare a simulated number, or a sample's mean and spread, with what the runs gave."""
    first = values[0]
    is_sample = isinstance(first, list | np.ndarray | pd.Series) and len(first) >= 30
    is_numeric = all(isinstance(each, Real) for each in (first if is_sample else [first]))
    if not is_numeric or re.search(r"\btime\.|now\(", code):
        raise CannotDraft(_RANDOM)
    if len(values) < SIMULATION_RUNS:
        raise NeedsMoreRuns
    summaries: dict[str, Any] = {"{}": float}
    if is_sample:
        summaries = {"len({})": len, "np.mean({})": np.mean, "np.std({})": np.std}
    lines, is_telling = [], False
    for text, summary in summaries.items():
        figures = np.array([summary(each) for each in values], float)
        centre, margin = (
            float(f"{figures.mean():.6g}"),
            float(f"{_SPREADS * figures.std(ddof=1):.2g}"),
        )
        is_telling |= summary is not len and 0 < margin < abs(centre) / 2
        options = f", atol={margin})  # random: {_SPREADS} standard deviations" if margin else ")"
        lines.append(f"assert_close({text.format(actual)}, {centre}{options}")
    if not is_telling:
        raise CannotDraft(_RANDOM)
    return lines
