"""Drafts the public check of a variable: its type, its shape and its new columns, and no more."""

from numbers import Number
from typing import Any

import numpy as np
import pandas as pd

from autograder.drafting.answers import Answer
from autograder.drafting.probe import Observation

_Requirement = tuple[str, str]  # a condition on `{}`, and what the variable should then do


def public_check(
    name: str, answer: Answer, runs: list[Observation], secret_counts: set[int]
) -> list[str]:
    """Return the body of a function whose parameter is `name`."""
    seen, value = runs[0], runs[0].values[name].get("{value}")
    requirements = [_type(value, seen.kinds[name])]
    if isinstance(value, pd.DataFrame):
        new = [each for each in value if type(each) is str and each not in seen.columns]
        named = [each for each in new if _is_named(each, answer.code)]
        requirements += [(f"{each!r} in {{}}.columns", f"have a column {each!r}") for each in named]
    shapes = {_shape(run.values[name].get("{value}")) for run in runs}
    if len(shapes) == 1 and (shape := shapes.pop()) and secret_counts.isdisjoint(shape):
        if isinstance(value, np.ndarray | pd.Series | pd.DataFrame):
            requirements.append((f"np.shape({{}}) == {shape}", f"have the shape {shape}"))
        else:
            requirements.append((f"len({{}}) == {shape[0]}", f"have {shape[0]} items"))
    lines = [
        f"assert {condition.replace('{}', name)}, {f'`{name}` should {what}.'!r}"
        for condition, what in requirements
    ]
    imports = {"np.": "import numpy as np", "pd.": "import pandas as pd"}
    return [line for prefix, line in imports.items() if prefix in "".join(lines)] + lines


def _type(value: Any, kind: str) -> _Requirement:
    """Accept what the hidden test would, such as a list for an array."""
    if isinstance(value, pd.DataFrame):
        return "isinstance({}, pd.DataFrame)", "be a DataFrame"
    if kind == "str":
        return "isinstance({}, str)", "be text"
    if isinstance(value, bool | np.bool_):
        return "isinstance({}, (bool, np.bool_))", "be True or False"
    if isinstance(value, Number):
        return "np.size({}) == 1 and np.asarray({}).dtype.kind in 'iufc'", "be a number"
    what = "be an array" if kind == "ndarray" else f"be of the type {kind}"
    return "hasattr({}, '__len__')" if _shape(value) else "{} is not None", what


def _shape(value: Any) -> tuple[int, ...]:
    if isinstance(value, np.ndarray | pd.Series | pd.DataFrame):
        return tuple(value.shape)
    return (len(value),) if isinstance(value, list | tuple | set | dict | pd.Index) else ()


def _is_named(column: str, code: str) -> bool:
    return f'"{column}"' in code or f"'{column}'" in code or f"{column}=" in code
