"""Looks at data from any library: as NumPy or pandas would hold it, and how large it is."""

import math
import sys
from collections import deque
from collections.abc import Collection, Mapping
from itertools import islice
from typing import Any

import pandas as pd

from autograder.judge.objects.link import link_of
from autograder.judge.objects.proxy import as_data

_SAMPLE = 5


def comparable(value: Any) -> Any:
    """A proxy becomes data only if its object is a container or an array."""
    if link_of(value):
        data = as_data(value)
        return value if link_of(data) or pd.api.types.is_scalar(data) else comparable(data)
    match type(value).__module__.partition(".")[0], type(value).__name__:
        case "torch", "Tensor" | "Parameter":
            return value.numpy(force=True)
        case "polars", "DataFrame":
            return pd.DataFrame(value.to_dict(as_series=False))
        case "polars", "Series":
            return pd.Series(value.to_list())
        case "datascience", "Table":
            return pd.DataFrame(dict(value.items()))
        case "babypandas", "DataFrame" | "Series":
            return value._pd
    return list(value) if isinstance(value, deque) else value


def is_sparse(value: object) -> bool:
    sparse = sys.modules.get("scipy.sparse")
    return bool(sparse and sparse.issparse(value))


def size_of(value: Any, depth: int = 3) -> int:
    """Roughly how many values it holds. The sizes of a container's items are taken to be alike."""
    if link_of(value) or isinstance(value, str | bytes | range | type):
        return 1
    if isinstance(shape := getattr(value, "shape", None), tuple):
        return math.prod(shape)
    if not isinstance(value, Collection):
        return 1
    items = list(islice(value, _SAMPLE))
    if isinstance(value, Mapping):  # whose `values` may be no method, as in a datascience table
        items = [value[key] for key in items]
    if not items or not depth:
        return len(value)
    return len(value) * sum(size_of(item, depth - 1) for item in items) // len(items)
