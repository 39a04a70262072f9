"""Names the slip that turns the expected value into the student's, where there is a plain one."""

from typing import Any

import numpy as np
import pandas as pd

from autograder.judge.objects.compare import Mismatch
from autograder.judge.objects.convert import comparable
from autograder.judge.objects.link import link_of

_TABLES = pd.DataFrame, pd.Series
_SEQUENCES = list, tuple, np.ndarray, pd.Index, *_TABLES
# Any number is some multiple of another, so for a single one only these factors are named.
_COMMON_FACTORS = 2, 1 / 2, 10, 1 / 10, 100, 1 / 100, 1000, 1 / 1000
_MAX_ROWS = 20_000  # to try in another order


def slip(mismatch: Mismatch, *, with_expected: bool) -> str:
    """Return a hint, or "". Without `with_expected`, it has no figure to work the answer out by."""
    actual, expected = comparable(mismatch.actual), comparable(mismatch.expected)
    return _arrangement(mismatch, actual, expected) or _arithmetic(
        mismatch, _numbers(actual), _numbers(expected), with_expected
    )


def _arrangement(mismatch: Mismatch, actual: Any, expected: Any) -> str:
    if not all(isinstance(each, _SEQUENCES) for each in (actual, expected)):
        return ""
    is_table = isinstance(actual, _TABLES) and isinstance(expected, _TABLES)
    if getattr(actual, "ndim", 1) == 2 and mismatch.would_accept(actual.T, expected):
        return "The values are right, but transposed: your rows should be the columns."
    if is_table and mismatch.would_accept(actual, expected, index=False):
        return "The rows are right, but they have another index."
    if getattr(expected, "ndim", 1) == 0 or len(expected) > _MAX_ROWS:
        return ""
    if isinstance(expected, pd.DataFrame) and isinstance(actual, pd.DataFrame):
        is_same_set = actual.columns.is_unique and set(actual) == set(expected)
        if is_same_set and mismatch.would_accept(actual[list(expected)], expected):
            return "The columns are right, but in another order."
    if mismatch.would_accept(actual, expected, ordered=False):
        what = (
            "rows are right, but in another" if is_table else "values are right, but in the wrong"
        )
        return f"The {what} order."
    if is_table and mismatch.would_accept(actual, expected, ordered=False, index=False):
        return "The rows hold the right values, but in another order or under other labels."
    return ""


def _arithmetic(mismatch: Mismatch, actual: Any, expected: Any, with_expected: bool) -> str:
    if actual is None or expected is None or actual.shape != expected.shape:
        return ""
    if mismatch.would_accept(actual, expected) or not actual.any() or not expected.any():
        return ""
    if mismatch.would_accept(-actual, expected):
        return "The size is right, but the sign is wrong."
    for decimals in range(7):
        # A rounded 3 or 0.3 could be any guess.
        is_telling = actual.size > 1 or abs(actual[0]) * 10**decimals >= 10
        if is_telling and np.allclose(actual, expected.round(decimals), rtol=1e-12, atol=0):
            return "This is right, but rounded. Keep every digit."
    largest = np.abs(expected).argmax()
    factor = actual[largest] / expected[largest]
    is_common = expected[largest] % 1 and np.isclose(factor, _COMMON_FACTORS).any()
    has_pattern = len(set(expected) - {0}) > 1
    if (is_common or has_pattern) and factor and mismatch.would_accept(actual / factor, expected):
        figure = f": yours is {factor:.4g} times what it should be" if with_expected else ""
        return f"This is off by a constant factor{figure}."
    return ""


def _numbers(value: Any) -> np.ndarray | None:
    """The value's numbers in one row, or None unless it holds finite numbers and nothing else."""
    if isinstance(value, pd.DataFrame):
        value = value.select_dtypes("number")
    if isinstance(value, dict):
        value = list(value.values())
    if link_of(value) or (isinstance(value, list | tuple) and any(map(link_of, value))):
        return None
    try:
        array = np.asarray(value)
    except (TypeError, ValueError):  # its rows differ in length
        return None
    is_numeric = array.dtype.kind in "iuf" and np.isfinite(array).all()
    return array.astype(float).ravel() if is_numeric else None
