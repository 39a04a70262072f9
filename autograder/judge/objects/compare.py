"""`assert_close`: whether two values agree and, if not, the first place where they differ."""

import cmath
from collections.abc import Mapping, Set
from dataclasses import dataclass, replace
from decimal import Decimal
from numbers import Integral, Number
from typing import Any

import numpy as np
import pandas as pd

from autograder.judge.objects.convert import comparable, is_sparse
from autograder.judge.objects.link import link_of
from autograder.judge.objects.show import kind_of, show_inline
from autograder.sandbox.protocol.message import ObjectRef

__tracebackhide__ = True

_SEQUENCES = list, tuple, range, np.ndarray, pd.Series, pd.Index, pd.api.extensions.ExtensionArray
_TABLES = pd.DataFrame, pd.Series
_COLUMN = "the column "


class Mismatch(AssertionError):
    def __init__(
        self, difference: "_Difference", actual: Any, expected: Any, rule: "_Comparison"
    ) -> None:
        super().__init__(difference.sentence(difference.what))
        self.without_expected = difference.sentence(difference.without_expected or difference.what)
        self.actual, self.expected, self._rule = actual, expected, rule

    def repeats(self, other: "Mismatch") -> bool:
        """Whether both got the same wrong value."""
        return self._rule.judge(other.actual, self.actual) is None

    def would_accept(self, actual: Any, expected: Any, **options: Any) -> bool:
        """Whether these values agree under the same rule, with `options` changed in it."""
        return replace(self._rule, **options).judge(actual, expected) is None


def assert_close(
    actual: object,
    expected: object,
    *,
    rtol: float = 1e-6,
    atol: float = 1e-9,
    ordered: bool = True,
    index: bool = True,
) -> None:
    """Fail unless each number is within `atol + rtol * abs(expected)` and all else is equal.

    NaN equals NaN. Tuples, lists and arrays of the same values are alike. With `ordered=False`
    the items, or a table's rows and columns, may come in any order. With `index=False` the labels
    of a table's rows are ignored.
    """
    rule = _Comparison(rtol, atol, ordered, index)
    if difference := rule.judge(actual, expected):
        raise Mismatch(difference, actual, expected, rule)


def is_identical(actual: object, expected: object) -> bool:
    return _Comparison(0, 0, ordered=True).judge(actual, expected) is None


@dataclass(frozen=True)
class _Difference:
    what: str
    without_expected: str = ""  # what to say instead, if `what` gives an expected value away
    place: tuple[str, ...] = ()

    def at(self, place: str) -> "_Difference":
        return replace(self, place=(place, *self.place))

    def sentence(self, what: str) -> str:
        text = f"at {', '.join(self.place)}: {what}" if self.place else what
        return f"{text[0].upper()}{text[1:]}."


@dataclass(frozen=True)
class _Comparison:
    rtol: float
    atol: float
    ordered: bool
    index: bool = True

    def judge(self, actual: Any, expected: Any) -> _Difference | None:
        try:
            return self.of(actual, expected)
        except Exception as error:  # such as a date that pandas can hold but not look at
            return _Difference(f"got {kind_of(actual)} that cannot be compared ({error})")

    def of(self, actual: Any, expected: Any) -> _Difference | None:
        if isinstance(expected, ObjectRef):  # in an argument that is compared with its echo
            return None
        actual, expected = comparable(actual), comparable(expected)
        if link_of(actual) or link_of(expected):
            return None if actual is expected else _wrong_type(actual, expected)
        if is_sparse(actual) or is_sparse(expected):
            return self.sparse(actual, expected)
        if isinstance(expected, np.ndarray) and not expected.ndim:
            expected = expected[()]
        if not self.index and isinstance(actual, _TABLES) and isinstance(expected, _TABLES):
            actual, expected = actual.reset_index(drop=True), expected.reset_index(drop=True)
        if isinstance(expected, pd.DataFrame):
            return self.frames(actual, expected)
        if isinstance(expected, pd.Series) and isinstance(actual, pd.Series):
            return self.series(actual, expected)
        if isinstance(expected, Mapping) or (
            isinstance(expected, pd.Series) and isinstance(actual, Mapping)
        ):
            return self.mappings(actual, dict(expected))
        if isinstance(expected, Set):
            return replace(self, ordered=False).sequences(actual, list(expected))
        if isinstance(expected, _SEQUENCES):
            return self.sequences(actual, expected)
        return self.scalars(actual, expected)

    def inner(self, actual: Any, expected: Any) -> _Difference | None:
        return (self if self.ordered else replace(self, ordered=True)).of(actual, expected)

    def scalars(self, actual: Any, expected: Any) -> _Difference | None:
        if isinstance(actual, np.ndarray) and actual.size == 1:
            actual = actual.flat[0]
        if link_of(actual):
            return _wrong_type(actual, expected)
        if _is_missing(actual) or _is_missing(expected):
            same = _is_missing(actual) and _is_missing(expected)
        elif _is_number(actual) and _is_number(expected):
            same = self.numbers(actual, expected)
        elif expected is not None and kind_of(actual) != kind_of(expected):
            return _wrong_type(actual, expected)
        else:
            same = pd.api.types.is_scalar(actual) and bool(actual == expected)
        if same:
            return None
        got = f"got {show_inline(actual)}"
        return _Difference(f"{got}, expected {show_inline(expected)}", f"{got}, which is not right")

    def sparse(self, actual: Any, expected: Any) -> _Difference | None:
        """Large matrices are compared only where one of them has an entry."""
        if not isinstance(actual, _SEQUENCES) and not is_sparse(actual):
            return _wrong_type(actual, expected)
        if (got := np.shape(actual)) != (wanted := np.shape(expected)):
            return _Difference(f"got shape {got}, expected shape {wanted}")
        if not (is_sparse(actual) and is_sparse(expected) and self.ordered):
            return self.of(*(x.toarray() if is_sparse(x) else x for x in (actual, expected)))
        rows, columns = (actual != expected).nonzero()
        actual, expected = actual.tocsr(), expected.tocsr()
        for place in zip(rows, columns, strict=True):
            if difference := self.scalars(actual[place], expected[place]):
                return difference.at("row {}, column {}".format(*place))
        return None

    def numbers(self, actual: Any, expected: Any) -> bool:
        if isinstance(actual, Integral) and isinstance(expected, Integral):
            return int(actual) == int(expected)
        try:
            actual, expected = complex(actual), complex(expected)
            near = abs(actual - expected) <= self.atol + self.rtol * abs(expected)
        except OverflowError:
            return False
        return bool(actual == expected or (near and cmath.isfinite(expected)))

    def mappings(self, actual: Any, expected: dict[Any, Any]) -> _Difference | None:
        if not isinstance(actual, Mapping | pd.Series):
            return _wrong_type(actual, expected)
        keys = [key for key, _ in actual.items()]
        if difference := replace(self, rtol=0, atol=0).matching(keys, list(expected), "the key "):
            return difference
        actual = dict(actual.items())
        for key, value in expected.items():
            if difference := self.of(actual.get(key), value):
                return difference.at(f"key {show_inline(key)}")
        return None

    def sequences(self, actual: Any, expected: Any) -> _Difference | None:
        if isinstance(actual, pd.DataFrame) and np.ndim(expected) == 2:
            actual = actual.to_numpy()
        if isinstance(actual, Set) and not self.ordered:
            actual = list(actual)
        if not isinstance(actual, _SEQUENCES) or getattr(actual, "ndim", 1) == 0:
            return _wrong_type(actual, expected)
        if hasattr(actual, "shape") and hasattr(expected, "shape"):
            if actual.shape[1:] != expected.shape[1:] or (
                self.ordered and actual.shape != expected.shape
            ):
                return _Difference(f"got shape {actual.shape}, expected shape {expected.shape}")
            if self.ordered:
                return self.arrays(np.asarray(actual), np.asarray(expected))
        if not self.ordered:
            return self.matching(list(actual), list(expected))
        if len(actual) != len(expected):
            return _Difference(
                f"got {kind_of(actual)} of length {len(actual)}, not {len(expected)}"
            )
        for index, pair in enumerate(zip(actual, expected, strict=True)):
            if difference := self.of(*pair):
                return difference.at(f"index {index}")
        return None

    def arrays(self, actual: Any, expected: Any, labels: Any = None) -> _Difference | None:
        """Compare arrays of one shape. NumPy finds the unequal cells, and `inner` words them."""
        suspects: Any = np.ndindex(expected.shape)
        kinds = {actual.dtype.kind, expected.dtype.kind}
        if kinds <= set("biu") or kinds in ({"U"}, {"M"}, {"m"}):
            suspects = map(tuple, np.argwhere(actual != expected))
        elif kinds <= set("biufc"):
            with np.errstate(all="ignore"):
                near = np.isclose(actual, expected, self.rtol, self.atol, equal_nan=True)
            suspects = map(tuple, np.argwhere(~near))
        for index in suspects:
            if difference := self.inner(actual[index], expected[index]):
                if labels is not None:
                    return difference.at(f"row {show_inline(labels[index[0]])}")
                if len(index) == 2:
                    return difference.at(f"row {index[0]}, column {index[1]}")
                return difference.at(f"index {', '.join(map(str, index))}")
        return None

    def matching(
        self, actual: list[Any], expected: list[Any], noun: str = ""
    ) -> _Difference | None:
        """Pair the items off in any order. Sorting first makes the next spare the usual partner."""
        spare = sorted(actual, key=_rough_order, reverse=True)
        for item in sorted(expected, key=_rough_order):
            partners = (n for n in reversed(range(len(spare))) if not self.inner(spare[n], item))
            if (partner := next(partners, None)) is None:
                vague = (
                    "" if noun == _COLUMN else f"one of {noun.strip() or 'the item'}s is missing"
                )
                return _Difference(f"{noun}{show_inline(item)} is missing", vague)
            del spare[partner]
        return _Difference(f"{noun}{show_inline(spare[-1])} should not be there") if spare else None

    def series(self, actual: Any, expected: Any) -> _Difference | None:
        if not self.ordered:
            return self.rows(actual.to_frame(), expected.to_frame())
        return self.labels(actual.index, expected.index, "row") or self.arrays(
            actual.to_numpy(), expected.to_numpy(), expected.index
        )

    def frames(self, actual: Any, expected: Any) -> _Difference | None:
        if not isinstance(actual, pd.DataFrame):
            return _wrong_type(actual, expected)
        names = list(expected.columns)
        if difference := self.matching(list(actual.columns), names, _COLUMN):
            return difference
        if not self.ordered:
            return self.rows(
                actual[list(dict.fromkeys(names))], expected[list(dict.fromkeys(names))]
            )
        if difference := self.labels(actual.columns, expected.columns, "column") or self.labels(
            actual.index, expected.index, "row"
        ):
            return difference
        for (_, got), (name, wanted) in zip(actual.items(), expected.items(), strict=True):
            if difference := self.arrays(got.to_numpy(), wanted.to_numpy(), expected.index):
                row, *deeper = difference.place
                return replace(difference, place=(row, f"column {show_inline(name)}", *deeper))
        return None

    def labels(self, actual: Any, expected: Any, noun: str) -> _Difference | None:
        if len(actual) != len(expected):
            return _Difference(f"got {len(actual)} {noun}s, expected {len(expected)}")
        if actual.equals(expected):
            return None
        difference = self.arrays(actual.to_numpy(), expected.to_numpy())
        return difference and difference.at(f"the {noun} labels")

    def rows(self, actual: Any, expected: Any) -> _Difference | None:
        if actual.equals(expected):  # as most right answers are, and pairing rows off is slow
            return None
        labelled = not expected.index.equals(pd.RangeIndex(len(expected)))  # or merely numbered
        got, wanted = (list(frame.itertuples(labelled, None)) for frame in (actual, expected))
        difference = self.matching(got, wanted, "the row ")
        if difference and labelled and actual.index.is_unique and expected.index.is_unique:
            is_same_rows = len(actual) == len(expected) and expected.index.isin(actual.index).all()
            if is_same_rows and list(actual.columns) == list(expected.columns):  # so name the cell
                return self.inner(actual.loc[expected.index], expected)
        return difference


def _is_number(value: object) -> bool:
    return isinstance(value, Number | Decimal | np.bool_) and not isinstance(value, np.timedelta64)


def _is_missing(value: Any) -> bool:
    """Whether it is NaN, NA or NaT. None is not, since returning nothing is not computing NaN."""
    return value is not None and pd.api.types.is_scalar(value) and bool(pd.isna(value))


def _wrong_type(actual: object, expected: object) -> _Difference:
    return _Difference(f"got {kind_of(actual)}, expected {kind_of(expected)}")


def _rough_order(item: Any) -> str:
    if isinstance(item, tuple | list) or (isinstance(item, np.ndarray) and item.ndim):
        return ",".join(map(_rough_order, item))
    if isinstance(item, float | np.floating | np.integer) or (
        isinstance(item, int) and item.bit_length() < 1000
    ):
        return f"{float(item):.4e}"
    return item if isinstance(item, str) else show_inline(item)
