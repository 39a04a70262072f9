"""Values to messages. A subclass crosses as its plain base type, without its own `__eq__`."""

import datetime as dt
import json
from collections.abc import Callable, ItemsView, Iterable, KeysView, ValuesView
from decimal import Decimal
from fractions import Fraction
from itertools import repeat
from typing import Any

import numpy as np
import pandas as pd

from autograder.sandbox.protocol import message
from autograder.sandbox.protocol.message import ObjectRef, TooLarge

GAPS: tuple[type, ...] = type(None), float, type(pd.NA)  # that a column of text may have

_PLAIN = {type(None), bool, float, str}
_LONG = 1000  # a shorter column is quicker value by value
_to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def encode(value: object, keep: Callable[[object], ObjectRef]) -> tuple[bytes, list[memoryview]]:
    """The tree and the blob's pieces. `keep` is handed each object that is not data."""
    encoder = _Encoder(keep)
    tree = _to_json(encoder.value(value)).encode()
    if len(tree) > message.MAX_TREE_BYTES or encoder.blob_size > message.MAX_BLOB_BYTES:
        raise TooLarge("it takes too many bytes")
    return tree, encoder.buffers


class _Encoder:
    def __init__(self, keep: Callable[[object], ObjectRef]) -> None:
        self.keep = keep
        self.buffers: list[memoryview] = []
        self.blob_size = 0
        self.count = 0
        self.depth = 0

    def value(self, value: Any) -> Any:
        self.count += 1
        if self.count > message.MAX_VALUES:
            raise TooLarge("it holds too many values")
        if type(value) in _PLAIN:
            return value
        self.depth += 1
        if self.depth > message.MAX_DEPTH:
            raise TooLarge("it is nested too deeply, or contains itself")
        tree = self.builtin(value) or self.numpy(value) or self.time(value) or self.pandas(value)
        if tree is None:
            remote = self.keep(value)
            tree = ["remote", remote.key, remote.type_name, *remote.parameters]
        self.depth -= 1
        return tree

    def node(self, tag: str, parts: Iterable[object]) -> list[Any]:
        return [tag, *map(self.value, parts)]

    def builtin(self, value: Any) -> list[Any] | None:
        match value:
            case np.inexact():  # np.float64 is a float too
                return None
            case int():
                return ["int", hex(value)]
            case float():
                return ["plain", float.__float__(value)]
            case str():
                return ["plain", str.__str__(value)]
            case complex():
                return self.node("complex", (value.real, value.imag))
            case Fraction():
                return self.node("fraction", value.as_integer_ratio())
            case Decimal():
                return ["decimal", str(value)]
            case bytes() | bytearray():
                return self.node("bytes", [np.frombuffer(value, np.uint8)])
            case tuple() if hasattr(value, "_fields"):
                return self.node("record", (type(value).__name__, list(value._fields), *value))
            case tuple():
                return self.node("tuple", value)
            case list() | KeysView() | ValuesView() | ItemsView():
                return self.node("list", value)
            case set():
                return self.node("set", value)
            case frozenset():
                return self.node("frozenset", value)
            case dict():
                return self.node("dict", (list(value), list(value.values())))
            case range():
                return self.node("range", (value.start, value.stop, value.step))
        return ["ellipsis"] if value is ... else None

    def numpy(self, value: Any) -> list[Any] | None:
        if not isinstance(value, np.ndarray | np.generic) or hasattr(value, "mask"):
            return None
        array = np.asarray(value)
        if array.dtype.kind in "OT":
            return self.texts(array) or self.node("objects", (array.shape, *array.flat))
        if not message.RAW_DTYPE.fullmatch(array.dtype.str):
            return None
        raw = np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
        padding = memoryview(bytes(-len(raw) % message.ALIGNMENT))
        self.buffers += [buffer for buffer in (raw, padding) if buffer]
        self.blob_size += len(raw) + len(padding)
        if isinstance(value, np.generic):
            return ["scalar", array.dtype.str]
        return self.node("array", (array.dtype.str, array.shape))

    def texts(self, array: np.ndarray) -> list[Any] | None:
        """Text with gaps in it: each distinct object once, and a code for each place."""
        if not _LONG <= array.size <= message.MAX_VALUES:
            return None
        values = array.astype(object, copy=False).ravel()
        codes, addresses = pd.factorize(np.frombuffer(values.tobytes(), np.intp))
        places = np.empty(len(addresses), np.intp)
        places[codes] = np.arange(len(values))
        distinct = values[places]
        is_gap = ~np.fromiter(map(isinstance, distinct, repeat(str)), bool, len(distinct))
        gaps, distinct[is_gap] = distinct[is_gap], ""
        joined = message.SEPARATOR.join(distinct.tolist()).encode(errors="surrogatepass")
        is_clear = joined.count(message.SEPARATOR.encode()) == len(distinct) - 1
        if not is_clear or set(map(type, gaps)).difference(GAPS):
            return None
        codes = codes.astype(np.min_scalar_type(len(distinct))).reshape(array.shape)
        return self.node("texts", (codes, np.frombuffer(joined, np.uint8), is_gap, *gaps))

    def time(self, value: Any) -> list[Any] | None:
        match value:
            case _ if value is pd.NaT:
                return ["nat"]
            case pd.Timestamp():
                return self.node("timestamp", (value.to_datetime64(), _zone(value.tz)))
            case pd.Timedelta():
                return self.node("pd.timedelta", [value.to_timedelta64()])
            case pd.Period():
                return self.node("period", (value.ordinal, value.freqstr))
            case dt.datetime():
                return ["datetime", value.isoformat(), value.fold]
            case dt.date():
                return ["date", value.isoformat()]
            case dt.time():
                return ["time", value.isoformat()]
            case dt.timedelta():
                return self.node("timedelta", (value.days, value.seconds, value.microseconds))
        return None

    def pandas(self, value: Any) -> list[Any] | None:
        match value:
            case pd.DataFrame():
                columns = (_column(series) for _, series in value.items())
                return self.node("frame", (value.index, value.columns, *columns))
            case pd.Series():
                return self.node("series", (value.index, _column(value), value.name))
            case pd.RangeIndex():
                return self.node("rangeindex", (value.start, value.stop, value.step, value.name))
            case pd.MultiIndex():
                return self.node("multiindex", map(value.get_level_values, range(value.nlevels)))
            case pd.Index():
                return self.node("index", (_column(value), value.name))
            case pd.Categorical():
                return self.node("categorical", (value.codes, value.categories, value.ordered))
            case pd.arrays.DatetimeArray() if value.tz:
                return self.node("zoned", (value.tz_convert(None).to_numpy(), _zone(value.tz)))
            case pd.arrays.IntegerArray() | pd.arrays.FloatingArray() | pd.arrays.BooleanArray():
                filled = value.to_numpy(value.dtype.numpy_dtype, na_value=False)
                return self.node("masked", (filled, value.isna()))
            case pd.api.extensions.ExtensionArray():
                known = message.PANDAS_DTYPE.fullmatch(value.dtype.name)
                dtype = value.dtype.name if known else None
                return self.node("extension", (value.to_numpy(dtype=object), dtype))
            case pd.Interval():
                return self.node("interval", (value.left, value.right, value.closed))
        return ["na"] if value is pd.NA else None


def _column(labelled: Any) -> Any:
    return labelled.to_numpy() if isinstance(labelled.dtype, np.dtype) else labelled.array


def _zone(zone: Any) -> str | dt.timedelta | None:
    """A zone's name in the tz database, or else its fixed offset, or else UTC's."""
    if zone is None:
        return None
    name: str | None = getattr(zone, "key", None) or getattr(zone, "zone", None)
    return name or zone.utcoffset(None) or dt.timedelta()
