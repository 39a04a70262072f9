"""Open figures are closed as Jupyter's inline backend closes them, and drawn only if wanted."""

import contextlib
import io

import matplotlib.pyplot as plt

_MAX_BYTES = 32 << 20


class Figures:
    def __init__(self) -> None:
        self.drawn: list[tuple[int, bytes]] = []  # the cell, and a PNG
        self._room = 0

    def start_drawing(self) -> None:
        self._room = _MAX_BYTES

    def close(self, cell: int) -> None:
        for number in plt.get_fignums() if self._room > 0 else ():
            with contextlib.suppress(Exception):  # which must not change how the notebook runs
                png = io.BytesIO()
                plt.figure(number).savefig(png, format="png", dpi=100, bbox_inches="tight")
                self.drawn.append((cell, png.getvalue()))
                self._room -= png.tell()
        plt.close("all")
