"""Writes a recorded argument as an expression for a test, as readably as its size allows."""

import pickle
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from autograder.judge.objects.compare import is_identical

_MAX_LITERAL = 200  # characters


class InputWriter:
    def __init__(self, function: str, namespace: Mapping[str, Any]) -> None:
        self.files: dict[str, bytes] = {}  # to be saved beside the test, for its `load`
        self._function, self._namespace = function, namespace

    def expression(self, parameter: str, value: Any) -> str:
        """Return a literal, or else a variable of the reference, or else a file to load."""
        return _literal(value) or self._variable(value) or self._file(parameter, value)

    def _variable(self, value: Any) -> str:
        if type(value) not in (list, dict, str, np.ndarray, pd.Series, pd.DataFrame):
            return ""  # the test would get a subclass, such as np.matrix, as its base type
        names = (name for name, each in self._namespace.items() if _is_same(each, value))
        return next((f"reference.{name}" for name in names if not name.startswith("_")), "")

    def _file(self, parameter: str, value: Any) -> str:
        content = pickle.dumps(value)
        names = (name for name, saved in self.files.items() if saved == content)
        name = next(names, f"{self._function}_{parameter}_{len(self.files) + 1}")
        self.files[name] = content
        return f'load("{name}")'


def _literal(value: Any) -> str:
    if getattr(value, "size", 0) > _MAX_LITERAL:
        return ""
    value = value.item() if isinstance(value, np.number | np.bool_ | np.str_) else value
    match value:
        case np.ndarray():
            text = f"np.{'matrix' if isinstance(value, np.matrix) else 'array'}({value.tolist()})"
        case pd.Series():
            text = f"pd.Series({value.tolist()})"
        case pd.DataFrame():
            text = f"pd.DataFrame({value.to_dict('list')})"
        case _:
            text = repr(value)
    if len(text) > _MAX_LITERAL:
        return ""
    try:
        return text if _is_same(eval(text, {"np": np, "pd": pd}), value) else ""
    except Exception:  # it holds something, such as a date or NaN, that has no literal
        return ""


def _is_same(one: Any, other: Any) -> bool:
    if type(one) is not type(other):
        return False
    dtypes = [str(getattr(each, "dtypes", getattr(each, "dtype", ""))) for each in (one, other)]
    return dtypes[0] == dtypes[1] and is_identical(one, other)
