"""Values as a student reads them in feedback."""

import datetime as dt
import reprlib
from decimal import Decimal
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd

from autograder.judge.objects.link import link_of
from autograder.judge.objects.proxy import describe
from autograder.results import printable

_KINDS: dict[Any, str] = {
    type(None): "None",
    dt.timedelta | np.timedelta64: "a duration",
    bool | np.bool_: "True or False",
    Number | Decimal: "a number",
    str: "text",
    dt.date | np.datetime64: "a date",
    np.ndarray: "an array",
}


class _Repr(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxlevel = 3
        self.maxlist = self.maxtuple = self.maxset = self.maxdict = 40
        self.maxstring = self.maxother = 400

    def repr1(self, value: Any, level: int) -> str:
        if link_of(value):
            return describe(value)
        if isinstance(value, np.number | np.bool_ | np.str_) and value.dtype.kind != "m":
            value = value.item()
        if isinstance(value, float):  # without the noise in its last digits
            value = float(f"{value:.12g}")
        if isinstance(value, int) and value.bit_length() > 10_000:  # Python refuses to print it
            return f"<an integer of {value.bit_length()} bits>"
        if isinstance(value, np.ndarray):
            with np.printoptions(threshold=64, edgeitems=3, linewidth=88):
                return repr(value)
        if isinstance(value, pd.DataFrame):
            table = value.to_string(max_rows=6, max_cols=10, max_colwidth=30)
            return f"{table}\n[{len(value)} rows, {value.shape[1]} columns]"
        if isinstance(value, pd.Series):
            return str(value.to_string(max_rows=6, length=True))
        return super().repr1(value, level)


def show(value: object) -> str:
    try:
        return printable(_Repr().repr(value))
    except Exception:  # a hostile value must not turn a failed test into a failed grader
        return f"<{type(value).__name__}>"


def show_inline(value: object) -> str:
    return printable(" ".join(show(value).split()), 100)


def kind_of(value: object) -> str:
    for kind, words in _KINDS.items():
        if issubclass(type(value), kind):
            return words
    name = type(value).__name__
    return printable(f"{'an' if name[:1].lower() in 'aeiou' else 'a'} {name}", 100)
