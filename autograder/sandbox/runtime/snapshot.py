"""Variables as they stood at a question, for tests that only read them: cheaper than a fork.

Only plain data is taken. It has none of the notebook's code in it and shares nothing that can
change, so to such a test it is the same as a copy of the whole process.
"""

import copy
import math
import sys
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from autograder.sandbox.protocol import libraries
from autograder.sandbox.runtime import print_options

_MAX_BYTES = 4 << 20  # more would take as long as a fork, and memory that is the notebook's
_LIBRARIES = {id(module): module for module in (math, np, pd)}
_ATOMS: set[type] = {type(None), type(...), bool, int, float, complex, str, bytes}
_ATOMS |= set(np.sctypeDict.values()) - {np.void, np.object_}
_CONTAINERS = list, tuple, dict
_TABLES = pd.Series, pd.DataFrame
_WRAPPERS = "babypandas", "datascience"  # whose tables are made of plain data


@dataclass(frozen=True)
class Snapshot:
    """Copies of some variables, and the options that decide how data is printed."""

    variables: dict[str, Any]
    options: print_options.Options

    def restore(self) -> dict[str, Any]:
        """Put the options back, and return the variables."""
        print_options.apply(self.options)
        return self.variables


def take(variables: dict[str, Any]) -> Snapshot | None:
    """Return None unless they are all plain data."""
    taken_apart = {id(each): libraries.take_apart(each, _WRAPPERS) for each in variables.values()}
    wrappers = {key: parts for key, parts in taken_apart.items() if parts}
    bare = [value for value in variables.values() if id(value) not in _LIBRARIES | wrappers]
    if not _is_plain([*bare, *(parts for _, parts in wrappers.values())]):
        return None
    copies = dict[int, Any](_LIBRARIES)  # by the id of the original
    for key, (tag, parts) in wrappers.items():
        copies[key] = libraries.BUILDERS[tag](*_copy(parts, copies))
    return Snapshot(_copy(variables, copies), print_options.current())


def _copy(value: Any, copies: dict[int, Any]) -> Any:
    copied = copy.deepcopy(value, copies)
    for table in [each for each in copies.values() if type(each) in _TABLES]:
        for name, labels in zip(("index", "columns"), table.axes, strict=False):
            setattr(table, name, labels.copy(deep=True))  # pandas would share them
    return copied


def _is_plain(pending: list[Any]) -> bool:
    """Subclasses are not. Nor are sets, since a copy of one may be in another order."""
    room: float = _MAX_BYTES
    while pending:
        value = pending.pop()
        if (room := room - _weight(value)) < 0:
            return False
        if type(value) is np.ndarray and value.dtype.hasobject:
            if not _ATOMS.issuperset(map(type, value.flat)):  # a table's copy would share the rest
                return False
            room -= sum(map(sys.getsizeof, value.flat))
        elif type(value) in _TABLES:
            pending += _parts(value)
        elif type(value) in _CONTAINERS:
            pending += value.items() if type(value) is dict else value
    return room >= 0


def _weight(value: Any) -> float:
    """Roughly its own bytes, or infinity if it is not plain."""
    if type(value) in _ATOMS:
        return sys.getsizeof(value)
    if type(value) in _CONTAINERS:
        return 400 * len(value)  # each item also takes time to look at
    if type(value) in _TABLES:
        return int(max(value.size, *value.shape))
    if type(value) is not np.ndarray:
        return math.inf
    return int(100 * value.size if value.dtype.hasobject else value.nbytes)


def _parts(table: Any) -> list[object]:
    columns = [table] if table.ndim == 1 else [column for _, column in table.items()]
    parts = [table.attrs]
    for each in (*table.axes, *columns):
        is_known = type(each.dtype).__module__.startswith(("numpy", "pandas"))
        parts += [each.name, np.asarray(each) if is_known else each]
    return parts
