"""Open figures are closed as Jupyter's inline backend closes them, and drawn only if wanted."""

import contextlib
import io

import matplotlib.pyplot as plt
from matplotlib._pylab_helpers import Gcf
from matplotlib.figure import Figure

from autograder.sandbox.runtime.plot_data import PlotData, plot_data

_MAX_BYTES = 32 << 20
_MAX_KEPT = 20  # closed figures, for a test to read


class Figures:
    def __init__(self) -> None:
        self.drawn: list[tuple[int, bytes]] = []  # the cell, and a PNG
        self._room = 0
        self._closed: list[Figure] = []
        self._is_same_cell = False  # whether the cell that drew those is still running

    def start_drawing(self) -> None:
        self._room = _MAX_BYTES

    def latest(self) -> list[Figure]:
        """The figures of the last cell, or the last call from a test, that drew anything."""
        figures = [manager.canvas.figure for manager in Gcf.get_all_fig_managers()]
        drawn = [each for each in figures if any(axes.has_data() for axes in each.axes)]
        return drawn if drawn and not self._is_same_cell else [*self._closed, *drawn]

    def close(self, cell: int) -> None:
        """End a cell."""
        self.show(cell)
        self._is_same_cell = False

    def show(self, cell: int) -> None:
        """Do what `plt.show()` does in Jupyter."""
        if (latest := self.latest()[-_MAX_KEPT:]) != self._closed:
            self._closed, self._is_same_cell = latest, True
        for number in plt.get_fignums() if self._room > 0 else ():
            with contextlib.suppress(Exception):  # which must not change how the notebook runs
                png = io.BytesIO()
                plt.figure(number).savefig(png, format="png", dpi=100, bbox_inches="tight")
                self.drawn.append((cell, png.getvalue()))
                self._room -= png.tell()
        plt.close("all")


FIGURES = Figures()  # one for the process, as pyplot's own state is


def latest_plot() -> PlotData:
    return plot_data(FIGURES.latest())
