"""Chooses how to compare a value with the reference's: as loosely as right answers differ."""

import ast
import contextlib
import re
import sqlite3
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from autograder.drafting.draft import CannotDraft
from autograder.judge.objects.compare import assert_close
from autograder.sandbox.protocol.encode import encode

_MAX_LINE = 92  # characters, before indentation
# Where fitted models and other libraries' tables keep their data.
_PARTS = ".coef_ .intercept_ .params .best_params_ .mean_ .scale_ .explained_variance_ .to_df()"
_ITERATIVE = re.compile(r"minimize|optimize|fmin|curve_fit|(?<!LinearRegression\(\))\.fit\(")
_DECOMPOSES = re.compile(r"\b(svd|eigh?|qr)\(")
_SORTS = re.compile(r"sort|nlargest|nsmallest|::-1")
_UNORDERED = re.compile(r"\b(set|unique|keys|listdir|glob)\(")
_ABOUT_INDEX = re.compile(r"(set_|reset_|re|ignore_)index|\bindex *=")
_QUERY = re.compile(r"\s*(select|with)\b.*\bfrom\b", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class Comparison:
    options: dict[str, Any]  # of `assert_close`
    order: str = ""  # an expression of `{}` whose items must also come in the same order

    def code(self, actual: str, expected: str) -> list[str]:
        options = "".join(f", {name}={value!r}" for name, value in self.options.items())
        direct = f"assert_close({actual}, {expected}{options})"
        if len(direct) <= _MAX_LINE and not self.order:
            return [direct]
        lines = [
            f"got = {actual}",
            f"expected = {expected}",
            f"assert_close(got, expected{options})",
        ]
        if self.order:
            ordered = ", ".join(self.order.replace("{}", each) for each in ("got", "expected"))
            tolerance = re.sub(r", (ordered|index)=False", "", options)
            lines += [
                "# It is sorted, with ties in any order.",
                f"assert_close({ordered}{tolerance})",
            ]
        return lines

    def accepts(self, actual: object, expected: object) -> bool:
        helpers = {"assert_close": assert_close, "np": np, "a": actual, "b": expected}
        try:
            exec("\n".join(self.code("a", "b")), helpers)
        except (AssertionError, LookupError, TypeError):
            return False
        return True


def is_iterative(code: str) -> bool:
    """Whether it uses a solver, whose last digits depend on how it is called."""
    return bool(_ITERATIVE.search(code))


def refuse_ambiguous(code: str) -> None:
    if _DECOMPOSES.search(code):
        raise CannotDraft("comes from a decomposition, whose signs differ between right answers")


def choose(value: Any, code: str, *, is_approximate: bool) -> Comparison:
    """`code` is the solution that made `value`."""
    options = _tolerance(value, is_approximate)
    is_sorted = bool(_SORTS.search(code))
    if not isinstance(value, pd.DataFrame | pd.Series):
        is_listing = isinstance(value, list | np.ndarray | pd.Index) and np.ndim(value[:1]) == 1
        if is_listing and _UNORDERED.search(code) and not is_sorted:
            options["ordered"] = False
        return Comparison(options)
    is_numbered = value.index.name is None and value.index.dtype.kind == "i"
    if is_numbered and not _ABOUT_INDEX.search(code):
        options["index"] = False
    if is_numbered and isinstance(value, pd.Series):  # its order says which row a value is for
        return Comparison(options)
    order = _sorted_part(value, code) if is_sorted else ""
    if order or not is_sorted:
        options["ordered"] = False
    return Comparison(options, order)


def _sorted_part(table: Any, code: str) -> str:
    """An expression for the values by which the table is sorted, or "" if those are not known."""
    if isinstance(table, pd.Series):
        is_monotonic = table.is_monotonic_increasing or table.is_monotonic_decreasing
        return "np.asarray({})" if is_monotonic and "sort_index" not in code else ""
    calls = re.findall(r"(?:sort_values|nlargest|nsmallest)\((.*?)\)", code, re.DOTALL)
    keys = re.findall(r"""['"](.+?)['"]""", calls[-1]) if calls else []
    columns = [key for key in keys if key in list(table.columns)]
    return f"{{}}[{columns!r}].to_numpy()" if columns else ""


def _tolerance(value: Any, is_approximate: bool) -> dict[str, Any]:
    arrays = list(float_arrays(value))
    if not arrays or not (is_approximate or any(each.itemsize < 8 for each in arrays)):
        return {}
    largest = max(np.abs(each[np.isfinite(each)]).max(initial=0) for each in arrays)
    return {"rtol": 0.001, "atol": float(f"{largest / 1e4:.0e}") or 1e-6}


def float_arrays(value: Any) -> Iterator[np.ndarray]:
    """Yield the floating-point numbers that are anywhere in `value`."""
    if isinstance(value, pd.DataFrame | Mapping):
        value = [part for _, part in value.items()]
    if isinstance(value, list | tuple):
        for part in value:
            yield from float_arrays(part)
    is_numeric = isinstance(value, float | np.floating | np.ndarray | pd.Series)
    if is_numeric and np.asarray(value).dtype.kind == "f":
        yield np.atleast_1d(np.asarray(value))


def views(value: Any, namespace: Mapping[str, Any]) -> dict[str, Any]:
    """Find the data by which to judge a value, keyed by an expression that gives it.

    In the expression, `{value}` stands for the value and `{notebook}` for its notebook.
    """
    if isinstance(value, str) and _QUERY.match(value):
        return _query_rows(value, namespace)
    if is_data(value):
        return {"{value}": value}
    found = {}
    for part in _PARTS.split():
        data = getattr(value, part.strip(".()"), None)
        data = data() if callable(data) and part.endswith("()") else data
        if is_data(data):
            found["{value}" + part] = data
    return found


def _query_rows(query: str, namespace: Mapping[str, Any]) -> dict[str, Any]:
    """SQL is judged by the rows that it finds."""
    for name, connection in namespace.items():
        if isinstance(connection, sqlite3.Connection) and not name.startswith("_"):
            with contextlib.suppress(sqlite3.Error):
                rows = connection.execute(query).fetchall()
                return {f"{{notebook}}.{name}.execute({{value}}).fetchall()": rows}
    return {}


def is_data(value: object) -> bool:
    """Whether a test would get a copy of it, and something that it can compare."""

    def refuse(_: object) -> NoReturn:
        raise TypeError

    try:
        encode(value, refuse)
    except Exception:
        return False
    return value is not None and value is not ... and Comparison({}).accepts(value, value)


def typed_in(code: str, name: str) -> str:
    """The literal that the code assigns to `name`, as it is written, or "" if it computes it."""
    found = re.findall(rf"^{name} *= *([^#\n]+?) *(?:#.*)?$", code, re.MULTILINE)
    try:
        ast.literal_eval(found[-1])
    except (IndexError, SyntaxError, ValueError):
        return ""
    return str(found[-1])


def expand(view: str, value: str, notebook: str) -> str:
    """Write out one of the expressions that `views` returns."""
    return view.replace("{value}", value).replace("{notebook}", notebook)
