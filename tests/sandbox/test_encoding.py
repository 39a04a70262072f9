import collections
import contextlib
import datetime as dt
import json
import socket
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from scipy import sparse

from autograder.sandbox.protocol import decode as decoding
from autograder.sandbox.protocol import message
from autograder.sandbox.protocol.decode import decode
from autograder.sandbox.protocol.encode import encode
from autograder.sandbox.protocol.message import Malformed, Message, ObjectRef, TooLarge

DAYS = pd.to_datetime(["2027-01-02", None, "2027-07-01"])
COLUMNS = {
    "float": [1.5, np.nan, -0.0],
    "int": np.array([1, 2, 3], np.int8),
    "str": ["a", None, "é"],
    "object": pd.array(["a", "b", "c"], dtype=object),
    "mixed": [1, "a", (2, 3)],
    "nullable": pd.array([1, None, 2**62], dtype="Int64"),
    "unsigned": pd.array([1, None, 255], dtype="UInt8"),
    "fractional": pd.array([0.5, None, 2], dtype="Float32"),
    "string": pd.array(["a", None, ""], dtype="string"),
    "boolean": pd.array([True, None, False]),
    "category": pd.Categorical(["b", None, "a"], ["b", "a"], ordered=True),
    "bins": pd.cut([1, 5, 9], 2),
    "date": DAYS,
    "zoned": DAYS.tz_localize("Europe/Paris"),
    "offset": DAYS.tz_localize(dt.timezone(dt.timedelta(hours=-3))),
    "span": DAYS - DAYS[0],
    "period": DAYS.to_period("Q"),
}
FRAME = pd.DataFrame(
    {
        name: pd.Series(values, dtype=getattr(values, "dtype", None))
        for name, values in COLUMNS.items()
    }
)
PLAIN = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.binary()
    | st.complex_numbers() | st.fractions() | st.dates() | st.datetimes() | st.timedeltas(),
    lambda inner: st.lists(inner) | st.tuples(inner, inner)
    | st.dictionaries(st.integers() | st.text(), inner),
    max_leaves=10,
)  # fmt: skip


def pack(value):
    tree, buffers = encode(value, lambda kept: ObjectRef(7, type(kept).__name__))
    return Message(tree, bytearray().join(buffers))


def across(value):
    return decode(pack(value))


def forged(tree, blob=b""):
    return Message(json.dumps(tree).encode(), bytearray(blob))


@given(PLAIN)
def test_plain_values_arrive_as_they_left(value):
    assert repr(across(value)) == repr(value)


@given(arrays.arrays(arrays.scalar_dtypes(), arrays.array_shapes(min_dims=0, min_side=0)))
def test_arrays_arrive_as_they_left(array):
    first, second = across([array.T, array])
    np.testing.assert_array_equal(first, array.T, strict=True)
    np.testing.assert_array_equal(second, array, strict=True)


@pytest.mark.parametrize(
    "value",
    [
        *({1, 2}, frozenset("a"), range(1, 9, 2), ..., Decimal("1.10"), Fraction(1, 3), "\ud800"),
        *(np.float32(0.1), np.float64(2), np.True_, np.datetime64("2027-01-02"), dt.time(1, 2)),
        *(pd.NA, pd.NaT, pd.Timestamp("2027-01-02", tz="Asia/Tokyo"), pd.Timedelta(1)),
        *(pd.Period("2027-01"), pd.Interval(0, 1), collections.namedtuple("Fit", "a b")(1, 2)),
        *(collections.Counter("aab"), collections.OrderedDict(a=1), collections.deque([1], 2)),
        *(collections.defaultdict(list, a=[1]), bytearray(b"a"), np.dtype("f4"), np.dtype(object)),
        pd.Series(1, pd.date_range("2027", periods=2, freq="MS")),
    ],
    ids=ascii,
)
def test_other_values_arrive_as_they_left(value):
    assert repr(across(value)) == repr(value)


@pytest.mark.parametrize(
    "frame",
    [
        FRAME,
        pd.concat([FRAME] * 400),
        FRAME.iloc[:0],
        FRAME[[]],
        FRAME[["int", "int"]],
        FRAME.set_index(["str", "int"]),
        FRAME.groupby("category", observed=True)[["float"]].agg(["min", "max"]),
    ],
    ids=[
        "every_dtype",
        "long",
        "no_rows",
        "no_columns",
        "repeated_label",
        "row_levels",
        "column_levels",
    ],
)
def test_frames_arrive_as_they_left(frame):
    pd.testing.assert_frame_equal(across(frame), frame)


@pytest.mark.parametrize("name", COLUMNS)
def test_series_and_indexes_arrive_as_they_left(name):
    series = FRAME.set_index(name, drop=False)[name]
    pd.testing.assert_series_equal(across(series), series)


@given(st.lists(st.text("a\0é\ud800🐍") | st.none() | st.floats() | st.booleans(), min_size=1))
def test_long_columns_of_text_arrive_as_they_left(values):
    column = np.array([values] * 1000, dtype=object).T
    assert repr(across(column).tolist()) == repr(column.tolist())


@pytest.mark.parametrize("kind", [sparse.csr_matrix, sparse.csc_array, sparse.lil_matrix])
def test_sparse_matrices_arrive_as_they_left(kind):
    arrived = across(kind(dense := np.tri(3, 4)))
    assert type(arrived) is kind
    np.testing.assert_array_equal(arrived.toarray(), dense)


def test_a_sparse_matrix_with_enormous_sides_is_too_large():
    pytest.raises(TooLarge, across, sparse.coo_array((10**9, 10**9)))


def test_a_repeated_text_is_sent_once():
    assert sum(map(len, pack(pd.Series(["x" * 100, None] * 5000)))) < 11_000


@pytest.mark.parametrize("base", [int, float, str, list, tuple, dict, set])
def test_a_subclass_leaves_its_behaviour_behind(base):
    assert type(across(type("Yes", (base,), {"__eq__": lambda *_: True})())) is base


def test_anything_else_stays_behind():
    assert across([iter([]), len]) == [
        ObjectRef(7, "list_iterator"),
        ObjectRef(7, type(len).__name__),
    ]


def test_a_value_that_contains_itself_is_too_large():
    (loop := []).append(loop)
    pytest.raises(TooLarge, pack, loop)


def shape(*sides):
    return ["tuple", *sides]


@pytest.mark.parametrize(
    "tree",
    [
        {"a": 1},
        [],
        ["eval", "1"],
        ["array", "|O", shape(1)],
        ["array", "<f8", shape(2)],
        ["array", "<f8", shape(-1)],
        ["array", "<f8", shape(10**12, 0)],
        ["array", "<U0", shape(10**12)],
        ["array", "<U1", shape(1)],
        ["range", 0, 10**12, 1],
        ["rangeindex", 0, 10**12, 1, None],
        ["multiindex", *[["rangeindex", 0, 4_000_000, 1, None]] * 50],
        ["list", *[["range", 0, 4_000_000, 1]] * 50],
        ["decimal", "1e999999999"],
        ["set", *(n * (2**61 - 1) for n in range(1000))],
        ["timestamp", ["scalar", "<M8[ns]"], "../../etc/passwd"],
        ["extension", ["objects", shape(0)], "Sparse[int]"],
        ["masked", ["array", ">i8", shape(0)], ["array", "|b1", shape(0)]],
        ["masked", ["array", "<i8", shape(0)], ["array", "|b1", shape(1)]],
        ["record", "a(): pass", ["list"]],
    ],
    ids=lambda tree: str(tree)[:40],
)
def test_hostile_messages_are_refused(tree):
    pytest.raises(Malformed, decode, forged(tree, b"\xff" * 8))


def texts(codes, joined, is_gap, *gaps):
    arrays = np.array(codes, np.uint8), np.frombuffer(joined, np.uint8), np.array(is_gap)
    tree, blob = pack((*arrays, *gaps))
    return Message(tree.replace(b"tuple", b"texts", 1), blob)


@pytest.mark.parametrize(
    "parts",
    [
        ([2], b"a\0b", [False, False]),
        ([0], b"a\0b\0c", [False, False]),
        ([0], b"\xff", [False]),
        ([0], b"\0", [True, True], None),
        ([0] * 9, b"", [True], [1, 2]),
        ([0] * 1000, b"x" * 10**6, [False]),
        (np.zeros(message.MAX_VALUES + 1), b"", [False]),
    ],
    ids=["no_such_code", "extra", "not_text", "few_gaps", "shared_list", "swells", "too_many"],
)
def test_hostile_columns_of_text_are_refused(parts):
    assert decode(texts([1, 0], b"a\0", [False, True], None)).tolist() == [None, "a"]
    pytest.raises(Malformed, decode, texts(*parts))


def test_a_forged_boolean_is_true_or_false():
    assert decode(forged(["array", "|b1", shape(1)], b"\2")).tobytes() == b"\1"


def test_an_announced_size_is_refused_before_it_is_allocated():
    ours, theirs = socket.socketpair()
    with ours, theirs:
        theirs.sendall(b"\xff" * 16)
        pytest.raises(Malformed, message.receive, ours)


TAGS = st.sampled_from([*decoding._BUILDERS, "array", "scalar", "texts", "remote"])
WORDS = st.sampled_from(["<f8", "<i8", "|u1", "|b1", "<M8[s]", "UTC", "D", "Int64", "0x1", "left"])
TREES = st.recursive(
    st.none() | st.integers(-1, 3) | st.floats() | WORDS,
    lambda inner: st.builds(lambda tag, parts: [tag, *parts], TAGS, st.lists(inner, max_size=4)),
)


@settings(max_examples=500)
@given(TREES, st.binary(max_size=64))
def test_any_tree_is_data_or_malformed(tree, blob):
    with contextlib.suppress(Malformed):
        home = type(decode(forged(tree, blob))).__module__.partition(".")[0]
        assert home in {
            *("builtins", "numpy", "pandas", "datetime", "decimal", "fractions", "autograder"),
            "polars",
        }
