"""`read_plot` and `assert_same_plot`: testing a plot by its data."""

from typing import Any

from autograder.judge.objects.errors import Unmet
from autograder.judge.objects.link import link_of
from autograder.judge.objects.namespace import Namespace
from autograder.sandbox.runtime.figures import latest_plot
from autograder.sandbox.runtime.plot_data import has_marks, plot_of
from autograder.testing.drawing import Drawing

__tracebackhide__ = True


def read_plot(source: Any) -> Drawing:
    """Read an Axes or a Figure or, given `student` or `reference`, what that notebook drew last."""
    if isinstance(source, Namespace):
        data = source.__client__.apply("the plot", latest_plot, record=False)
        if not has_marks(data):
            raise Unmet("Nothing has been drawn.")
    elif link := link_of(source):
        data = link.owner.apply(link.label, plot_of, source, record=False)
    else:
        data = plot_of(source)
    if data is None:
        raise Unmet("Return the Axes: the `ax` of `fig, ax = plt.subplots()`.")
    return Drawing.of(data)


def assert_same_plot(actual: Any, expected: Any) -> None:
    """Fail unless `actual` shows all of `expected`'s data. Each is what `read_plot` takes."""
    if lack := read_plot(actual).lacks(read_plot(expected)):
        raise Unmet(lack)
