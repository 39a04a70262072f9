"""Grade data-science notebooks. Hidden tests import their helpers from here."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from autograder.judge.objects.compare import assert_close
    from autograder.judge.objects.namespace import record, run_in

__all__ = ["assert_close", "record", "run_in"]

_HOMES = {"assert_close": "compare", "record": "namespace", "run_in": "namespace"}


def __getattr__(name: str) -> object:
    # On demand, because they need pandas and `autograder --help` does not.
    if name not in _HOMES:
        raise AttributeError(f"module 'autograder' has no attribute {name!r}")
    return getattr(import_module(f"autograder.judge.objects.{_HOMES[name]}"), name)
