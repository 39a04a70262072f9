"""Carries a change made to one copy of some data over to another copy, in place."""

from collections import deque
from typing import Any

import numpy as np
import pandas as pd

_CONTAINERS = list, dict, set, deque, bytearray


def is_mutable(value: object) -> bool:
    """Whether `overwrite` can change it."""
    return _is_table(value) or issubclass(
        type(value), (*_CONTAINERS, np.ndarray, pd.DataFrame, pd.Series)
    )


def overwrite(target: Any, source: Any) -> None:
    """Give `target` the contents of `source`. Nothing happens unless they are of one kind."""
    if not issubclass(type(target), type(source)) or target is source:
        return
    match target:
        case list() | deque() | bytearray():
            target.clear()
            target.extend(source)
        case dict() | set():
            target.clear()
            target.update(source)
        case np.ndarray():
            is_alike = (target.shape, target.dtype) == (source.shape, source.dtype)
            if is_alike and target.flags.writeable:
                target[...] = source
        case pd.DataFrame() | pd.Series():
            target._update_inplace(source)
        case _ if _is_table(target):
            vars(target).update(vars(source))


def _is_table(value: object) -> bool:
    return (type(value).__module__, type(value).__name__) == ("datascience.tables", "Table")
