"""The options of NumPy and pandas that change what a doctest prints. The judge uses this too."""

import contextlib
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

Options = dict[str, Any]  # those of pandas have names that start with "display."

_NUMPY = (
    *("precision", "threshold", "edgeitems", "linewidth", "suppress"),
    *("sign", "floatmode", "legacy", "formatter"),
)
_PANDAS = "precision", "float_format", "max_rows", "max_columns", "max_colwidth", "width"
_DISPLAY: Options = pd._config.config._global_config["display"]  # `get_option` is slow


def current() -> Options:
    numpy: Any = np.get_printoptions()
    pandas = {f"display.{name}": _DISPLAY[name] for name in _PANDAS}
    return {name: numpy[name] for name in _NUMPY} | pandas


DEFAULT = current() | {"display.max_columns": 20}  # as in Jupyter; a terminal's is 0
_SET_ON_IMPORT: dict[str, Options] = {}


def changed() -> Options:
    return {name: value for name, value in current().items() if value != DEFAULT[name]}


def apply(options: Options) -> None:
    """Set every option, to its default if it is not given."""
    options, now = DEFAULT | options, current()
    differing = {name for name in now if options[name] != now[name]}
    if not differing.isdisjoint(_NUMPY):
        np.set_printoptions(**{name: options[name] for name in _NUMPY})
    for name in differing.difference(_NUMPY):
        pd.set_option(name, options[name])


def set_aside(library: str) -> None:
    """Undo what a library set as it was imported ahead of notebooks, which may not import it."""
    _SET_ON_IMPORT.setdefault(library, changed())
    apply({})


def as_imported(libraries: Iterable[str]) -> None:
    """Set those options again, for a notebook that does import these."""
    apply({k: v for each in libraries for k, v in _SET_ON_IMPORT.get(each, {}).items()})


@contextlib.contextmanager
def using(options: Options) -> Iterator[None]:
    before = current()
    try:
        apply(options)
        yield
    finally:
        apply(before)
