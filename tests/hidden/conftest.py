"""Reads a student's plot as numbers, however it was drawn."""

from dataclasses import dataclass

import numpy as np
import pytest

from autograder import assert_close


@dataclass(frozen=True)
class Drawing:
    points: np.ndarray  # a row of (x, y) for each distinct marker, from left to right
    lines: list[tuple[float, float]]  # the intercept and slope of each straight line
    is_labelled: bool

    def assert_points(self, x, y):
        assert_close(self.points, _in_order(np.column_stack([x, y])), atol=1e-6)


@pytest.fixture
def read_plot():
    return _read_plot


def _read_plot(ax):
    assert hasattr(ax, "get_xlabel"), "Return the Axes: the `ax` of `fig, ax = plt.subplots()`."
    markers, paths = [], []
    for collection in ax.collections:
        if hasattr(collection, "get_segments"):
            paths += collection.get_segments()
        elif hasattr(collection, "get_sizes") and len(collection.get_sizes()):  # not a shaded band
            markers += collection.get_offsets().tolist()
    for line in ax.lines:
        vertices = _vertices(line)
        if line.get_marker() not in ("None", "none", "", " ", None):
            markers += vertices
        if line.get_linestyle() != "None":
            paths.append(vertices)
    lines = [line for path in paths if (line := _straight_line(path))]
    return Drawing(_in_order(markers), lines, bool(ax.get_xlabel() and ax.get_ylabel()))


def _vertices(line):
    if not hasattr(line, "get_slope"):
        return line.get_xydata().tolist()
    x, y = line.get_xy1()  # from `axline`, whose own data is a placeholder
    return [(x, y), line.get_xy2() or (x + 1, y + line.get_slope())]


def _straight_line(path):
    x, y = np.reshape(path, (-1, 2)).T
    if len(set(x)) < 2 or not np.isfinite([x, y]).all():
        return None
    slope, intercept = np.polyfit(x, y, 1)
    return (intercept, slope) if np.allclose(intercept + slope * x, y) else None


def _in_order(points):
    points = np.reshape(points, (-1, 2))
    return points[np.unique(points.round(6), axis=0, return_index=True)[1]]
