"""The encoding of data types from optional libraries, as parts that are data already.

A library is imported only to rebuild one of its values. The rules of `decode` apply to `BUILDERS`.
"""

import datetime as dt
import re
import sys
from collections.abc import Callable, Container
from typing import Any

import numpy as np
import pandas as pd

from autograder.sandbox.protocol.message import RAW_DTYPE, Malformed, expect

Parts = tuple[str, tuple[object, ...]]  # a tag, and the arguments of its builder

_SPARSE_FORMATS = "coo", "csc", "csr", "dok", "lil"  # others can be far larger than their values
_POLARS_DTYPE = re.compile(
    r"U?Int(8|16|32|64)|Float(32|64)|Binary|Boolean|Categorical|Date|Null|String|Time"
)
_POLARS_VALUES = type(None), int, float, str, bytes, dt.date, dt.time, dt.timedelta


def take_apart(value: Any, packages: Container[str] | None = None) -> Parts | None:
    """The parts of `value`, or None if it is not one of these types or cannot be copied whole."""
    package = str(type(value).__module__).partition(".")[0]
    is_known = package in (packages or _ENCODERS) and package in sys.modules
    return _ENCODERS[package](value) if is_known else None


def _sparse_parts(value: Any) -> Parts | None:
    sparse = sys.modules.get("scipy.sparse")
    if not sparse or not sparse.issparse(value) or value.ndim != 2:
        return None
    entries = value.tocoo()
    layout = value.format if value.format in _SPARSE_FORMATS else "csr"
    shape = tuple(map(int, value.shape))
    # Before SciPy 1.11, an array counts as a matrix too.
    is_matrix = sparse.isspmatrix(value) and not getattr(value, "_is_array", False)
    return "sparse", (shape, layout, is_matrix, entries.data, entries.row, entries.col)


def _sparse(shape: tuple[int, int], layout: str, is_matrix: bool, *arrays: np.ndarray) -> Any:
    from scipy import sparse

    values, rows, columns = (_numbers(array).reshape(-1) for array in arrays)
    if layout not in _SPARSE_FORMATS or len(shape) != 2:
        raise Malformed("not a sparse matrix")
    build = sparse.coo_matrix if is_matrix is True else sparse.coo_array
    return build((values, (rows, columns)), shape=shape).asformat(layout)


def _tensor_parts(value: Any) -> Parts | None:
    if not isinstance(value, sys.modules["torch"].Tensor):
        return None
    try:
        array = value.numpy(force=True)
    except (TypeError, RuntimeError):  # sparse, or of a dtype that NumPy lacks
        return None
    backward = value.backward if value.requires_grad else None
    return "tensor", (array, value.grad if value.is_leaf else None, backward)


def _tensor(array: np.ndarray, gradient: Any, backward: Any) -> Any:
    """A gradient that reaches the copy is passed on to the original, so `backward()` works."""
    import torch

    tensor = torch.from_numpy(_numbers(array))
    if callable(backward):
        tensor.requires_grad_().register_hook(lambda part: backward(part, retain_graph=True))
    if gradient is not None:
        tensor.grad = expect(torch.Tensor, gradient)
    return tensor


def _polars_parts(value: Any) -> Parts | None:
    polars = sys.modules["polars"]
    if isinstance(value, polars.DataFrame):
        is_known = all(map(_polars_dtype_parts, value.dtypes))
        return ("polars frame", tuple(value.get_columns())) if is_known else None
    if not isinstance(value, polars.Series) or not (dtype := _polars_dtype_parts(value.dtype)):
        return None
    is_array = value.dtype.is_numeric() and not value.null_count()
    values = value.to_numpy() if is_array else value.to_list()
    return "polars series", (value.name, values, *dtype)


def _polars_dtype_parts(dtype: Any) -> tuple[object, ...]:
    match name := str(dtype.base_type()):
        case "Datetime" if dtype.time_unit != "ns" and not dtype.time_zone:
            return name, dtype.time_unit
        case "Duration" if dtype.time_unit != "ns":
            return name, dtype.time_unit
    return (name,) if _POLARS_DTYPE.fullmatch(name) else ()


def _polars_series(name: str, values: Any, dtype: str, *unit: str) -> Any:
    import polars

    if dtype not in ("Datetime", "Duration") and not _POLARS_DTYPE.fullmatch(dtype):
        raise Malformed("unknown dtype")
    if isinstance(values, list):
        values = [expect(_POLARS_VALUES, each) for each in values]
    else:
        values = _numbers(values).reshape(-1)
    kind = getattr(polars, dtype)(*unit[:1]) if unit else getattr(polars, dtype)
    try:
        return polars.Series(expect(str, name), values, kind)
    except polars.exceptions.PanicException as error:  # which is not an `Exception`
        raise Malformed("not a column") from error


def _polars_frame(*columns: Any) -> Any:
    import polars

    if len({len(expect(polars.Series, column)) for column in columns}) > 1:
        raise Malformed("the columns differ in length")
    return polars.DataFrame(list(columns))


def _table_parts(value: Any) -> Parts | None:
    """A table with column formats stays behind, since they are code."""
    if type(value) is not sys.modules["datascience"].Table or value._formats:
        return None
    columns = [np.asarray(column) for column in value.columns]
    is_data = all(each.dtype == object or RAW_DTYPE.fullmatch(each.dtype.str) for each in columns)
    return ("table", (list(value.labels), *columns)) if is_data else None


def _table(labels: list[str], *columns: np.ndarray) -> Any:
    from datascience import Table

    if len({len(expect(np.ndarray, column)) for column in columns}) > 1:
        raise Malformed("the columns differ in length")
    table = Table()
    table._columns.update(zip(expect(list, labels), columns, strict=True))
    table._num_rows = len(columns[0]) if columns else 0
    return table


def _babypandas_parts(value: Any) -> Parts | None:
    wrapped = getattr(value, "_pd", None)
    return ("babypandas", (wrapped,)) if isinstance(wrapped, pd.DataFrame | pd.Series) else None


def _babypandas(wrapped: Any) -> Any:
    import babypandas

    is_frame = expect((pd.DataFrame, pd.Series), wrapped).ndim == 2
    return (babypandas.DataFrame if is_frame else babypandas.Series)(data=wrapped)


def _numbers(array: np.ndarray) -> np.ndarray:
    if expect(np.ndarray, array).dtype.kind not in "biufc" or not array.dtype.isnative:
        raise Malformed("not an array of numbers")
    return array


_ENCODERS: dict[str, Callable[[Any], Parts | None]] = {
    "scipy": _sparse_parts,
    "torch": _tensor_parts,
    "polars": _polars_parts,
    "datascience": _table_parts,
    "babypandas": _babypandas_parts,
}
BUILDERS: dict[str, Callable[..., object]] = {
    "sparse": _sparse,
    "tensor": _tensor,
    "polars series": _polars_series,
    "polars frame": _polars_frame,
    "table": _table,
    "babypandas": _babypandas,
}
