"""Turns messages into values, on the trusted side. Every byte may be hostile.

Only the constructors in `_BUILDERS` can be reached, and a message cannot describe a value that
takes much more time or memory than its own size suggests.
"""

import datetime as dt
import json
import math
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeVar
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from autograder.sandbox.protocol import libraries, message
from autograder.sandbox.protocol.encode import FACTORIES, GAPS
from autograder.sandbox.protocol.message import Malformed, Message, ObjectRef, TooLarge, expect

T = TypeVar("T")

_MAX_DIGITS = 100_000
_MAX_COLLISIONS = 100
_MAX_FIELDS = 10_000
_CHEAP_TAGS = {"int", "plain", "tuple", "list", "dict", "set", "frozenset", "scalar", "complex"}
_COSTLY_TAGS = {
    *("record", "frame", "series", "multiindex", "categorical", "extension", "zoned"),
    *("masked", "texts", "regular", *libraries.BUILDERS),
}
_NESTED = {list, dict}
_MASKED = {"i": pd.arrays.IntegerArray, "f": pd.arrays.FloatingArray, "b": pd.arrays.BooleanArray}


def decode(received: Message, wrap: Callable[[ObjectRef], object] = lambda remote: remote) -> Any:
    """The value, or `Malformed`. Arrays share the blob's memory."""
    try:
        return _Decoder(received.blob, wrap).value(json.loads(received.tree), depth=0)
    except Malformed:
        raise
    except Exception as error:  # whatever a constructor thinks of hostile arguments
        raise Malformed(f"{type(error).__name__}: {error}") from error


class _Decoder:
    def __init__(self, blob: bytearray, wrap: Callable[[ObjectRef], object]) -> None:
        self.blob = blob
        self.wrap = wrap
        self.offset = 0
        self.budget = message.MAX_VALUES
        self.range_budget = message.MAX_VALUES + len(blob)  # a range's length takes no bytes
        self.text_budget = message.MAX_TEXT

    def value(self, tree: Any, depth: int) -> Any:
        if isinstance(tree, dict):
            raise Malformed("objects are not part of the encoding")
        if not isinstance(tree, list):
            return tree
        tag, *parts = tree
        self.budget -= len(parts) + (0 if tag in _CHEAP_TAGS else 100 if tag in _COSTLY_TAGS else 2)
        if self.budget < 0 or depth > message.MAX_DEPTH:
            raise TooLarge("it holds too many values, or is nested too deeply")
        if not _NESTED.isdisjoint(map(type, parts)):
            parts = [self.value(part, depth + 1) for part in parts]
        match tag:
            case "array":
                return self.array(*parts)
            case "scalar":
                return self.array(parts[0], ())[()]
            case "texts":
                return self.texts(*parts)
            case "object":
                key, class_key = (expect(int, part) for part in parts[:2])
                name, lineage, specials, *parameters = (expect(str, part) for part in parts[2:])
                ref = ObjectRef(key, name, tuple(parameters), class_key, lineage, specials)
                return self.wrap(ref)
            case "sparse":  # an empty row or column takes memory, and no bytes in the message
                self.budget -= sum(abs(expect(int, side)) for side in expect(tuple, parts[0]))
                if self.budget < 0:
                    raise TooLarge("it has too many rows and columns")
            case "range" | "rangeindex":
                self.range_budget -= len(range(*parts[:3]))
                if self.range_budget < 0:
                    raise TooLarge("it holds too many values")
        return _BUILDERS[tag](*parts)

    def array(self, dtype: str, shape: tuple[int, ...]) -> np.ndarray:
        if not message.RAW_DTYPE.fullmatch(dtype):
            raise Malformed("unknown dtype")
        array = np.frombuffer(self.blob, dtype, _size(shape), self.offset)
        self.offset += array.nbytes + -array.nbytes % message.ALIGNMENT
        if array.dtype.kind == "b":
            array = array.view(np.uint8) != 0  # a byte of 2 would be neither True nor False
        if array.dtype.kind == "U" and (array.view(dtype[0] + "u4") > 0x10FFFF).any():
            raise Malformed("not Unicode")
        return array.reshape(shape)

    def texts(
        self, codes: np.ndarray, joined: np.ndarray, is_gap: np.ndarray, *gaps: object
    ) -> np.ndarray:
        """Rebuild a column of text. Each code is charged the length of the text it stands for."""
        kinds = [expect(np.ndarray, each).dtype.kind for each in (codes, joined, is_gap)]
        if kinds != ["u", "u", "b"] or not codes.ndim or is_gap.sum() != len(gaps):
            raise Malformed("not a column of text")
        self.budget -= max(codes.size, is_gap.size)
        if self.budget < 0 or joined.nbytes > self.text_budget:
            raise TooLarge("it holds too many values, or too much text")
        text = str(joined.data, "utf-8", "surrogatepass")
        pieces = text.split(message.SEPARATOR, is_gap.size)
        lengths = np.fromiter(map(len, pieces), np.intp, len(pieces))
        self.text_budget -= max(len(text), int(lengths.take(codes).sum()))
        if self.text_budget < 0:
            raise TooLarge("it holds too much text")
        distinct = _objects((len(pieces),), pieces)
        distinct[is_gap] = [expect(GAPS, gap) for gap in gaps]
        return distinct.take(codes)


def _size(shape: tuple[int, ...]) -> int:
    if len(expect(tuple, shape)) > 32 or any(expect(int, length) < 0 for length in shape):
        raise Malformed("not a shape")
    size = math.prod(shape)
    if not size and math.prod(length or 1 for length in shape) > message.MAX_VALUES:
        raise TooLarge("it is an empty array with enormous sides")
    return size


def _integer(digits: str) -> int:
    if len(digits) > _MAX_DIGITS:
        raise TooLarge("it has too many digits")
    return int(digits, 16)


def _decimal(digits: str) -> Decimal:
    number = Decimal(expect(str, digits))
    if len(digits) > _MAX_DIGITS or abs(number.adjusted()) > _MAX_DIGITS:
        raise TooLarge("it has too many digits")
    return Decimal("NaN") if number.is_snan() else number


def _keys(keys: Sequence[T]) -> Sequence[T]:
    """Refuse keys that share a hash too often: inserting them would take quadratic time."""
    if max(Counter(map(hash, keys)).values(), default=0) > _MAX_COLLISIONS:
        raise TooLarge("too many of its keys share a hash")
    return keys


def _record(name: str, fields: list[str], *values: object) -> tuple[object, ...]:
    if len(expect(list, fields)) > _MAX_FIELDS:
        raise TooLarge("it has too many fields")
    make: Any = namedtuple  # its class is made at run time, which mypy cannot follow
    record: tuple[object, ...] = make(expect(str, name), fields, rename=True)(*values)
    return record


def _objects(shape: tuple[int, ...], values: Sequence[object]) -> np.ndarray:
    if _size(shape) != len(values):
        raise Malformed("the shape does not fit the values")
    return np.fromiter(values, object, len(values)).reshape(shape)


def _zone(zone: str | dt.timedelta) -> str | dt.tzinfo:
    """A name is only checked, since pandas before 3 makes another kind of zone from it."""
    return ZoneInfo(zone).key if isinstance(zone, str) else dt.timezone(zone)


def _timestamp(utc: np.datetime64, zone: str | dt.timedelta | None) -> Any:
    moment = pd.Timestamp(expect(np.datetime64, utc))
    return moment if zone is None else moment.tz_localize("UTC").tz_convert(_zone(zone))


def _zoned(utc: np.ndarray, zone: str | dt.timedelta) -> Any:
    return pd.DatetimeIndex(_column(utc)).tz_localize("UTC").tz_convert(_zone(zone)).array


def _column(values: Any) -> Any:
    if expect((np.ndarray, pd.api.extensions.ExtensionArray), values).ndim != 1:
        raise Malformed("a column has one dimension")
    return values


def _extension(values: np.ndarray, dtype: str | None) -> Any:
    if dtype is not None and not message.PANDAS_DTYPE.fullmatch(dtype):
        raise Malformed("unknown dtype")
    if _column(values).dtype != object:
        raise Malformed("values are out of place")
    return pd.array(values, dtype=dtype)


def _masked(values: np.ndarray, mask: np.ndarray) -> Any:
    if not expect(np.ndarray, _column(values)).dtype.isnative or values.itemsize > 8:
        raise Malformed("unknown dtype")
    return _MASKED[values.dtype.kind.replace("u", "i")](values, mask)


def _series(index: Any, values: Any, name: Any = None) -> Any:
    dtype = _column(values).dtype  # or pandas would guess a new one for objects
    return pd.Series(values, index=expect(pd.Index, index), dtype=dtype, name=name, copy=False)


def _frame(index: Any, labels: Any, *columns: Any) -> Any:
    rows = pd.RangeIndex(len(expect(pd.Index, index)))
    typed = [_series(rows, each) if _column(each).dtype == object else each for each in columns]
    frame = pd.DataFrame(dict(enumerate(typed)), index=rows, copy=False)
    frame.index, frame.columns = index, expect(pd.Index, labels)
    return frame


def _index(values: Any, name: Any) -> Any:
    return pd.Index(values, dtype=_column(values).dtype, name=name, tupleize_cols=False)


def _regular(index: Any, frequency: str) -> Any:
    if not message.FREQUENCY.fullmatch(frequency):
        raise Malformed("unknown frequency")
    return pd.DatetimeIndex(expect(pd.DatetimeIndex, index), freq=frequency)


def _dtype(name: str) -> np.dtype:
    if name != "|O" and not message.RAW_DTYPE.fullmatch(name):
        raise Malformed("unknown dtype")
    return np.dtype(name)


def _defaultdict(factory: Any, items: dict[Any, Any]) -> dict[Any, Any]:
    """The factory is a built-in type's name, or the proxy for a function."""
    factory = FACTORIES[factory] if isinstance(factory, str) else factory
    return defaultdict(factory if callable(factory) else None, expect(dict, items))


_BUILDERS: dict[str, Callable[..., object]] = {
    **libraries.BUILDERS,
    "plain": lambda value: value,
    "int": _integer,
    "complex": lambda real, imaginary: complex(expect(float, real), expect(float, imaginary)),
    "fraction": lambda top, bottom: Fraction(expect(int, top), expect(int, bottom)),
    "decimal": _decimal,
    "bytes": lambda array: expect(np.ndarray, array).view(np.uint8).tobytes(),
    "bytearray": lambda content: bytearray(expect(bytes, content)),
    "deque": lambda values, longest: deque(expect(list, values), longest),
    "counter": lambda counts: Counter(expect(dict, counts)),
    "ordereddict": lambda items: OrderedDict(expect(dict, items)),
    "defaultdict": _defaultdict,
    "dtype": _dtype,
    "regular": _regular,
    "ellipsis": lambda: ...,
    "tuple": lambda *values: values,
    "record": _record,
    "list": lambda *values: list(values),
    "set": lambda *keys: set(_keys(keys)),
    "frozenset": lambda *keys: frozenset(_keys(keys)),
    "dict": lambda keys, values: dict(
        zip(_keys(expect(list, keys)), expect(list, values), strict=True)
    ),
    "range": range,
    "objects": lambda shape, *values: _objects(shape, values),
    "datetime": lambda text, fold: dt.datetime.fromisoformat(text).replace(fold=fold),
    "date": dt.date.fromisoformat,
    "time": dt.time.fromisoformat,
    "timedelta": dt.timedelta,
    "na": lambda: pd.NA,
    "nat": lambda: pd.NaT,
    "timestamp": _timestamp,
    "pd.timedelta": lambda span: pd.Timedelta(expect(np.timedelta64, span)),
    "period": lambda ordinal, unit: pd.Period(
        ordinal=expect(int, ordinal), freq=expect(str, unit)[:16]
    ),
    "interval": pd.Interval,
    "zoned": _zoned,
    "extension": _extension,
    "masked": _masked,
    "categorical": lambda codes, categories, ordered: pd.Categorical.from_codes(
        _column(codes), expect(pd.Index, categories), expect(bool, ordered)
    ),
    "index": _index,
    "rangeindex": lambda start, stop, step, name: pd.RangeIndex(start, stop, step, name=name),
    "multiindex": lambda *levels: pd.MultiIndex.from_arrays(
        [expect(pd.Index, each) for each in levels]
    ),
    "series": _series,
    "frame": _frame,
}
