"""Turns values into messages. A subclass crosses as its base type, without its own `__eq__`."""

import contextlib
import datetime as dt
import hashlib
import json
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, ItemsView, Iterable, KeysView, ValuesView
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import repeat
from typing import Any

import numpy as np
import pandas as pd

from autograder.sandbox.protocol import libraries, message
from autograder.sandbox.protocol.message import ObjectRef, TooLarge

GAPS: tuple[type, ...] = type(None), float, type(pd.NA)  # that a column of text may have
FACTORIES = {kind.__name__: kind for kind in (int, float, str, list, set, dict)}  # of a defaultdict

_PLAIN = {type(None), bool, float, str}
_LONG = 1000  # a shorter column is quicker value by value
_to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


@dataclass(frozen=True)
class ByReference:
    """Marks a value that is to stay in its process, although it is data."""

    value: object
    only_if_too_large: bool = False


def fingerprint(value: object, is_proxy: Callable[[object], object] | None = None) -> bytes:
    """A digest of the data in `value`, or b"" if it is too large to encode."""
    try:
        tree, buffers = encode(value, lambda _: ObjectRef(0, ""), is_proxy)
    except TooLarge:
        return b""
    digest = hashlib.sha1(tree, usedforsecurity=False)
    for buffer in buffers:
        digest.update(buffer)
    return digest.digest()


def encode(
    value: object,
    keep: Callable[[object], ObjectRef],
    is_proxy: Callable[[object], object] | None = None,
) -> tuple[bytes, list[memoryview]]:
    """Return the tree and the blob's pieces. `keep` is handed each object that is not data.

    The judge gives `is_proxy`, since a proxy passes for an instance of its object's classes.
    """
    encoder = _Encoder(keep, is_proxy)
    tree = _to_json(encoder.value(value)).encode()
    if len(tree) > message.MAX_TREE_BYTES or encoder.blob_size > message.MAX_BLOB_BYTES:
        raise TooLarge("it takes too many bytes")
    return tree, encoder.buffers


class _Encoder:
    def __init__(
        self, keep: Callable[[object], ObjectRef], is_proxy: Callable[[object], object] | None
    ) -> None:
        self.keep, self.is_proxy = keep, is_proxy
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
        tree = self.marked(value) if type(value) is ByReference else self.data(value)
        tree = tree or self.reference(value)
        self.depth -= 1
        return tree

    def data(self, value: Any) -> list[Any] | None:
        if (self.is_proxy and self.is_proxy(value)) or _is_notebooks_container(value):
            return None
        if parts := libraries.take_apart(value):
            return self.node(*parts)
        return self.builtin(value) or self.numpy(value) or self.time(value) or self.pandas(value)

    def reference(self, value: object) -> list[Any]:
        ref = self.keep(value)
        described = ref.type_name, ref.lineage, ref.specials, *ref.parameters
        return ["object", ref.key, ref.class_key, *described]

    def marked(self, mark: ByReference) -> list[Any]:
        before = list(self.buffers), self.blob_size, self.count, self.depth
        if mark.only_if_too_large:
            with contextlib.suppress(TooLarge):
                tree = self.node("plain", [mark.value])
                if self.blob_size <= message.MAX_BLOB_BYTES:
                    return tree
        self.buffers, self.blob_size, self.count, self.depth = before
        return self.reference(mark.value)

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
            case bytes():
                return self.node("bytes", [np.frombuffer(value, np.uint8)])
            case bytearray():
                return self.node("bytearray", [bytes(value)])
            case deque():
                return self.node("deque", (list(value), value.maxlen))
            case Counter() | OrderedDict():
                tag = "counter" if isinstance(value, Counter) else "ordereddict"
                return self.node(tag, [dict(value.items())])
            case defaultdict():
                factory = value.default_factory
                name = next((n for n, kind in FACTORIES.items() if kind is factory), factory)
                return self.node("defaultdict", (name, dict(value)))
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
        if isinstance(value, np.dtype):
            is_known = message.RAW_DTYPE.fullmatch(value.str) or value.kind == "O"
            return ["dtype", value.str] if is_known else None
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
            case pd.DatetimeIndex() if _has_plain_frequency(value):
                return self.node("regular", (pd.DatetimeIndex(value, freq=None), value.freqstr))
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


def _is_notebooks_container(value: object) -> bool:
    """Whether its class is the notebook's own, such as a `Stack(list)` with a `push` to test."""
    if not isinstance(value, list | dict | set | deque):
        return False
    own = [kind for kind in type(value).__mro__ if kind.__module__ == "__main__"]
    return any(not name.startswith("_") for kind in own for name in vars(kind))


def _has_plain_frequency(index: Any) -> bool:
    name = index.freqstr or ""
    is_plain = message.FREQUENCY.fullmatch(name)
    return bool(is_plain and pd.tseries.frequencies.to_offset(name) == index.freq)


def _column(labelled: Any) -> Any:
    return labelled.to_numpy() if isinstance(labelled.dtype, np.dtype) else labelled.array


def _zone(zone: Any) -> str | dt.timedelta | None:
    """A zone's name in the tz database, or else its fixed offset, or else UTC's."""
    if zone is None:
        return None
    name: str | None = getattr(zone, "key", None) or getattr(zone, "zone", None)
    return name or zone.utcoffset(None) or dt.timedelta()
