"""Grade data-science notebooks. Hidden tests import their helpers from here."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from autograder.judge.objects.compare import assert_close as assert_close
    from autograder.judge.objects.namespace import record as record
    from autograder.judge.objects.namespace import run_in as run_in
    from autograder.testing.choice import assert_choice as assert_choice
    from autograder.testing.credit import partial_credit as partial_credit
    from autograder.testing.inputs import vary as vary
    from autograder.testing.plots import assert_same_plot as assert_same_plot
    from autograder.testing.plots import read_plot as read_plot

_HOMES = {
    "assert_choice": "testing.choice",
    "assert_close": "judge.objects.compare",
    "assert_same_plot": "testing.plots",
    "partial_credit": "testing.credit",
    "read_plot": "testing.plots",
    "record": "judge.objects.namespace",
    "run_in": "judge.objects.namespace",
    "vary": "testing.inputs",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    # On demand, because they need pandas and `autograder --help` does not.
    if name not in _HOMES:
        raise AttributeError(f"module 'autograder' has no attribute {name!r}")
    return getattr(import_module(f"autograder.{_HOMES[name]}"), name)
