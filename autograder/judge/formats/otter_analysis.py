"""Tells the otter cases that do nothing but look at variables, and so can do with a snapshot."""

import ast
import builtins
import inspect
from collections.abc import Iterable
from typing import Any

_LIBRARIES = {"math", "numpy", "pandas"}
# On plain data none of these reaches a file, a random generator or a setting, or runs a string.
_WORDS = """
DataFrame Series abs all allclose any arange argmax argmin around array array_equal asarray
assert_allclose assert_almost_equal assert_array_equal bool ceil columns count count_nonzero dict
dtype dtypes endswith enumerate equals float float64 floating floor get head iloc index inf int
int64 integer is_unique isclose isfinite isin isinstance isna isnan isnull issubset item items keys
len list loc log lower max mean median min name nan ndarray ndim np number nunique pd pi print range
round set shape size sort_index sort_values sorted split sqrt startswith std str strip sum tail
testing to_list to_numpy tolist tuple type unique upper value_counts values var zip
"""
_HARMLESS = {*_WORDS.split(), *_LIBRARIES}


def doctest_reads(nodes: list[ast.AST], imports: Iterable[str]) -> set[str] | None:
    """The notebook's names that it may look at, or None if it may do more than look."""
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    paths = [*imports, *(names & vars(builtins).keys())]
    for node in nodes:
        match node:
            case ast.Attribute(attr=path) | ast.alias(path) | ast.ImportFrom(str(path)):
                paths.append(path)
    return names if _are_harmless(paths) else None


def function_reads(function: Any, words: set[str], imports: Iterable[str]) -> set[str] | None:
    """`words` are the global names, attributes and modules in its code."""
    parameters = set(inspect.signature(function).parameters)
    helpers = [function.__globals__[word] for word in words & function.__globals__.keys()]
    is_alone = all(inspect.ismodule(each) and each.__name__ in _LIBRARIES for each in helpers)
    is_closed = is_alone and "env" not in parameters and not function.__closure__
    return parameters if is_closed and _are_harmless([*words, *imports]) else None


def _are_harmless(paths: list[str]) -> bool:
    return all(word in _HARMLESS for path in paths for word in path.split("."))
