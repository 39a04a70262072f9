"""Variables as they stood at a question, for tests that only read them: cheaper than a fork.

Only plain data is taken. It has none of the notebook's code in it and shares nothing that can
change, so to such a test it is the same as a copy of the whole process.
"""

import copy
import math
import warnings
from typing import Any

import numpy as np
import pandas as pd

_MAX_BYTES = 1 << 20  # or snapshots would use up memory that is the notebook's
_LIBRARIES = {id(module): module for module in (math, np, pd)}
_ATOMS: set[type] = {type(None), type(...), bool, int, float, complex, str, bytes}
_ATOMS |= set(np.sctypeDict.values()) - {np.void, np.object_}
_PANDAS_OPTIONS: dict[str, Any] = pd._config.config._global_config


class Snapshot:
    """With the settings that decide how data is shown, and whether a warning is an error."""

    def __init__(self, variables: dict[str, Any]) -> None:
        self._variables = copy.deepcopy(variables, memo=dict[int, Any](_LIBRARIES))
        self._printing: Any = np.get_printoptions()
        self._errors = np.geterr()
        self._pandas = copy.deepcopy(_PANDAS_OPTIONS)
        self._filters = list(warnings.filters)

    def restore(self) -> dict[str, Any]:
        """Put the settings back, and return the variables."""
        np.set_printoptions(**self._printing)
        np.seterr(**self._errors)
        _PANDAS_OPTIONS.update(self._pandas)
        warnings.resetwarnings()
        warnings.filters[:] = self._filters  # type: ignore[index]
        return self._variables


def is_plain(variables: dict[str, Any]) -> bool:
    """Subclasses are not. Nor are sets, since a copy of one may be in another order."""
    pending = [value for value in variables.values() if id(value) not in _LIBRARIES]
    room = _MAX_BYTES
    while pending:
        value = pending.pop()
        kind = type(value)
        if kind is np.ndarray:
            room -= value.nbytes
        elif kind in (pd.Series, pd.DataFrame):
            room -= 8 * max(value.size, *value.shape)
        elif kind in (list, tuple, dict):
            room -= 100 * len(value)  # each takes time to look at
        elif kind not in _ATOMS:
            return False
        if room < 0:
            return False
        if kind is np.ndarray and value.dtype.hasobject:
            if not _ATOMS.issuperset(map(type, value.flat)):
                return False
        elif kind in (pd.Series, pd.DataFrame):
            pending += _parts(value)
        elif kind in (list, tuple, dict):
            pending += value.items() if kind is dict else value
    return True


def _parts(table: Any) -> list[object]:
    columns = [table] if table.ndim == 1 else [column for _, column in table.items()]
    parts = [table.attrs]
    for each in (*table.axes, *columns):
        is_known = type(each.dtype).__module__.startswith(("numpy", "pandas"))
        parts += [each.name, np.asarray(each) if is_known else each]
    return parts
