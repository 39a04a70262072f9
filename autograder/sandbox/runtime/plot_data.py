"""Turns matplotlib's figures into plain data."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.container import BarContainer
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Wedge

# "points" and "paths" hold arrays of (x, y) rows, "bars" arrays of (start, width, length) rows,
# "slices" the shares of a pie, "images" 2-D arrays, and "labels" whether each Axes has both.
PlotData = dict[str, list[Any]]

_KINDS = "points", "paths", "bars", "slices", "images"


def plot_of(drawn: object) -> PlotData | None:
    """Read an Axes or a Figure, or return None if this is neither."""
    return plot_data([drawn]) if isinstance(drawn, Axes | Figure) else None


def plot_data(drawn: Iterable[Axes | Figure]) -> PlotData:
    data: PlotData = {kind: [] for kind in (*_KINDS, "labels")}
    for each in drawn:
        for axes in each.axes if isinstance(each, Figure) else [each]:
            if axes.get_label() != "<colorbar>" and axes.name != "3d":
                _read_axes(axes, data)
    return data


def has_marks(data: PlotData) -> bool:
    return any(data[kind] for kind in _KINDS)


def _read_axes(axes: Axes, data: PlotData) -> None:
    data["labels"].append(bool(axes.get_xlabel() and axes.get_ylabel()))
    for collection in axes.collections:
        if isinstance(collection, LineCollection):
            data["paths"] += [_floats(segment) for segment in collection.get_segments()]
        elif isinstance(collection, PathCollection):
            data["points"].append(_floats(collection.get_offsets()))
        elif type(collection).__name__ == "QuadMesh":  # a heat map
            data["images"].append(_floats(collection.get_array()))
    for line in axes.lines:
        if line.get_marker() not in ("None", "none", "", " ", None):
            data["points"].append(_vertices(line))
        if line.get_linestyle() != "None":
            data["paths"].append(_vertices(line))
    data["bars"] += [_bars(each) for each in axes.containers if isinstance(each, BarContainer)]
    data["slices"] += [(p.theta2 - p.theta1) / 360 for p in axes.patches if isinstance(p, Wedge)]
    data["images"] += [_floats(image.get_array()) for image in axes.images]


def _vertices(line: Line2D) -> np.ndarray:
    if not type(line).__name__.endswith("AxLine"):  # public only from matplotlib 3.8
        return _floats(line.get_xydata())
    axline: Any = line
    x, y = axline._xy1  # the line's own data is a placeholder
    return _floats([(x, y), axline._xy2 or (x + 1, y + axline._slope)])


def _bars(bars: BarContainer) -> np.ndarray:
    if bars.orientation == "horizontal":
        rows = [(bar.get_y(), bar.get_height(), bar.get_width()) for bar in bars]
    else:
        rows = [(bar.get_x(), bar.get_width(), bar.get_height()) for bar in bars]
    return _floats(rows).reshape(-1, 3)


def _floats(values: Any) -> np.ndarray:
    return np.array(np.ma.filled(np.ma.asarray(values, float), np.nan))
