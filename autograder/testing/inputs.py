"""`vary`: new inputs that are like an example, so that a memorised answer fails.

What a right answer may rely on is kept: types, signs, columns, which rows belong together, and
whether values are sorted, distinct, symmetric, orthogonal or sum to one.
"""

import re
from typing import Any

import numpy as np
import pandas as pd

_MIN_ROWS, _MAX_ROWS = 10, 500


def vary(rng: np.random.Generator, *values: Any) -> Any:
    """Return values like these: one for one, or a tuple for several.

    Tables, arrays and lists of ten rows or more lose some rows, the same ones if they are equally
    long. In smaller values the numbers move a little, and letters and words are drawn again.
    """
    lengths = sorted({row_count(value) for value in values} - {0})
    kept = {n: _choose_rows(rng, n) for n in lengths}
    varied = [
        _take(value, kept[n]) if (n := row_count(value)) else _perturb(rng, value, kept)
        for value in values
    ]
    return varied[0] if len(varied) == 1 else tuple(varied)


def row_count(value: object) -> int:
    """How many rows `vary` has to choose from, or 0 if it changes the value in another way."""
    if not isinstance(value, list | np.ndarray | pd.Series | pd.DataFrame):
        return 0
    if isinstance(value, np.ndarray) and (not value.ndim or len(value) in value.shape[1:]):
        return 0  # a square matrix must stay square
    return len(value) if len(value) >= _MIN_ROWS else 0


def _choose_rows(rng: np.random.Generator, count: int) -> np.ndarray:
    size = round(min(count, _MAX_ROWS) * rng.uniform(0.6, 0.9))
    return np.sort(rng.choice(count, size, replace=False))


def _take(value: Any, rows: np.ndarray) -> Any:
    if isinstance(value, list):
        return [value[row] for row in rows]
    if isinstance(value, np.ndarray):
        return _rescaled(value[rows], value)
    taken = value.iloc[rows]
    is_numbered = value.index.equals(pd.RangeIndex(len(value)))
    return taken.reset_index(drop=True) if is_numbered else taken


def _perturb(rng: np.random.Generator, value: Any, kept: dict[int, np.ndarray]) -> Any:
    match value:
        case bool():
            return value
        case int() | np.integer() if int(value) in kept:  # it is the number of rows
            return len(kept[int(value)])
        case int() | np.integer() if value >= 2:
            step = min(max(value // 4, 2), 5)
            return int(rng.integers(max(2, value - step), value + step + 1))
        case float():  # only smaller, so that a probability or a learning rate stays valid
            return float(f"{value * rng.uniform(0.6, 1):.4g}")
        case str():
            return _text(rng, value)
        case np.ndarray() if value.size and value.dtype.kind in "iuf":
            return _numbers(rng, value)
        case pd.Series() if value.dtype in (int, float) and len(value):
            return pd.Series(_numbers(rng, value.to_numpy()), value.index, name=value.name)
        case pd.DataFrame() if value.shape[1]:
            columns = [_perturb(rng, column, {}) for _, column in value.items()]
            return pd.concat(columns, axis=1).set_axis(value.columns, axis=1)
        case list() if {type(item) for item in value} in ({int}, {float}, {int, float}):
            return _numbers(rng, np.array(value)).tolist()
        case list() | tuple() if type(value) in (list, tuple):
            return type(value)(_perturb(rng, item, kept) for item in value)
        case dict() if type(value) is dict:
            return {key: _perturb(rng, item, kept) for key, item in value.items()}
    return value


def _numbers(rng: np.random.Generator, values: np.ndarray) -> np.ndarray:
    plain, distinct = np.asarray(values), np.unique(values)
    if values.dtype.kind != "f" or (len(distinct) > 1 and np.isin(distinct, (-1, 0, 1)).all()):
        new = _whole_numbers(rng, plain, distinct)  # counts or labels
    elif not plain.any():  # a starting point of zeros would hide most mistakes
        new = rng.uniform(0, 0.5, values.shape).round(3)
    elif values.ndim == 2 and np.allclose(plain @ plain.T, np.eye(len(plain))):
        new = plain
    elif values.ndim == 2 and np.array_equal(plain, plain.T):
        new = plain * rng.uniform(0.6, 1)
    else:
        new = plain * rng.uniform(0.6, 1, values.shape).round(2)
    if values.ndim == 1 and (plain[:-1] <= plain[1:]).all():
        new = np.sort(new)
    elif values.ndim == 1 and (plain[:-1] >= plain[1:]).all():
        new = np.sort(new)[::-1]
    varied = values.copy()  # which keeps the dtype, and a subclass such as np.matrix
    varied[...] = _rescaled(new, plain)
    return varied


def _whole_numbers(rng: np.random.Generator, values: np.ndarray, distinct: np.ndarray) -> Any:
    if not values.any():
        return rng.integers(0, 3, values.shape)
    if len(distinct) < values.size or values.dtype.kind == "f":
        return rng.choice(distinct, values.shape)
    low, high = int(distinct[0]), int(distinct[-1])
    return low + rng.choice(high - low + 1 + values.size, values.shape, replace=False)


def _rescaled(new: np.ndarray, old: np.ndarray) -> np.ndarray:
    """Make probabilities sum to one again."""
    if old.dtype.kind != "f" or not old.ndim or (old < 0).any():
        return new
    if not np.allclose(np.asarray(old).sum(axis=-1), 1):
        return new
    totals = np.asarray(new).sum(axis=-1, keepdims=True)
    return new / totals if totals.all() else new


def _text(rng: np.random.Generator, text: str) -> str:
    """Draw a sentence's words, or a word's letters, again. Digits and punctuation stay."""
    pattern = r"[^\W\d_]+" if len(text.split()) > 2 else r"[^\W\d_]"
    parts = re.findall(pattern, text)
    return re.sub(pattern, lambda _: str(rng.choice(parts)), text)
