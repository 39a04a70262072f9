"""A plot as numbers, however it was drawn, and whether one plot shows another's data."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.judge.objects.compare import assert_close
from autograder.sandbox.runtime.plot_data import PlotData

__tracebackhide__ = True

_MARKER_TOLERANCE, _CURVE_TOLERANCE = 0.002, 0.02  # as shares of the data's range
_SAMPLES = 200  # along each curve
_MAX_CHECKED = 2000  # markers


@dataclass(frozen=True)
class Drawing:
    points: np.ndarray  # a row of (x, y) for each distinct marker, from left to right
    curves: list[np.ndarray]  # the (x, y) rows of each line, straight or not
    bar_groups: list[np.ndarray]  # for each call that drew bars, their (start, width, length) rows
    slices: list[float]  # each one's share of its pie
    images: list[np.ndarray]
    is_labelled: bool  # whether both axes have a label

    @classmethod
    def of(cls, data: PlotData) -> "Drawing":
        points = np.concatenate([np.empty((0, 2)), *map(_finite_rows, data["points"])])
        curves = [rows for path in data["paths"] if len(rows := _finite_rows(path)) > 1]
        bars = [rows for group in data["bars"] if len(rows := _finite_rows(group, 3))]
        images = [np.asarray(image, float) for image in data["images"]]
        is_labelled = bool(data["labels"]) and all(each is True for each in data["labels"])
        return cls(
            _in_order(points), curves, bars, [*map(float, data["slices"])], images, is_labelled
        )

    @property
    def lines(self) -> list[tuple[float, float]]:
        """The intercept and slope of each straight line."""
        return [line for curve in self.curves if (line := _straight_line(curve))]

    @property
    def bars(self) -> list[float]:
        """The length of each bar, from left to right or from the bottom up."""
        rows = sorted(row for group in self.bar_groups for row in group.tolist())
        return [length for _, _, length in rows]

    def assert_points(self, x: Any, y: Any) -> None:
        assert_close(self.points, _in_order(np.column_stack([x, y])), atol=1e-6)

    def lacks(self, wanted: "Drawing") -> str:
        """Say what of `wanted` this does not show, or return "". It may show more."""
        return next(self._lacks(wanted), "")

    def _lacks(self, wanted: "Drawing") -> Iterator[str]:
        if len(wanted.points) and not _has_points(self.points, wanted.points):
            yield "The plot's markers are not at the right points."
        if not all(any(_is_same_curve(a, b) for a in self.curves) for b in wanted.curves):
            yield "A line of the plot is missing, or does not follow the right data."
        for group in wanted.bar_groups:
            has_bars = _has_values(self.bars, group[:, 2])
            if not _is_histogram(group) and not has_bars:
                yield "The plot's bars do not have the right lengths."
            if _is_histogram(group) and not any(_is_same_sample(a, group) for a in self.bar_groups):
                yield "The plot has no histogram of the right values."
        if not _has_values(self.slices, np.array(wanted.slices)):
            yield "The pie's slices do not have the right sizes."
        for image in wanted.images:
            alike = (each for each in self.images if each.size == image.size)
            if not any(np.allclose(a.ravel(), image.ravel(), 1e-3, equal_nan=True) for a in alike):
                yield "The plot's image does not show the right values."


def _finite_rows(rows: Any, width: int = 2) -> np.ndarray:
    table = np.asarray(rows, float).reshape(-1, width)
    return np.compress(np.isfinite(table).all(axis=1), table, axis=0)


def _in_order(points: np.ndarray) -> np.ndarray:
    _, distinct = np.unique(points.round(6), axis=0, return_index=True)
    return np.take(points, distinct, axis=0)


def _straight_line(curve: np.ndarray) -> tuple[float, float] | None:
    x, y = curve.T
    if len(set(x)) < 2:
        return None
    slope, intercept = np.polyfit(x, y, 1)
    return (intercept, slope) if np.allclose(intercept + slope * x, y) else None


def _scale(rows: np.ndarray) -> np.ndarray:
    """The range of x and of y, or their size where they do not vary."""
    spread = np.ptp(rows, axis=0)
    return np.asarray(np.where(spread > 0, spread, np.abs(rows).max(axis=0) + 1e-9), float)


def _has_points(points: np.ndarray, wanted: np.ndarray) -> bool:
    """A few more markers do no harm, but a cloud of them would cover any points."""
    if not 0 < len(points) <= 2 * len(wanted) + 5:
        return False
    scale, sample = _scale(wanted), wanted[:: -(-len(wanted) // _MAX_CHECKED)]
    gaps = (np.abs((points - point) / scale).max(axis=1).min() for point in sample)
    return all(gap <= _MARKER_TOLERANCE for gap in gaps)


def _is_same_curve(curve: np.ndarray, wanted: np.ndarray) -> bool:
    """Curves may be drawn through other points. A straight line may also be longer or shorter."""
    scale = _scale(wanted)
    if (line := _straight_line(curve)) and _straight_line(wanted):
        gaps = np.abs(line[0] + line[1] * wanted[:, 0] - wanted[:, 1]) / scale[1]
        return bool(gaps.max() <= _MARKER_TOLERANCE)
    one, other = curve / scale, wanted / scale
    return max(_furthest(one, other), _furthest(other, one)) <= _CURVE_TOLERANCE


def _furthest(vertices: np.ndarray, curve: np.ndarray) -> float:
    """How far from the curve the furthest of a sample of the vertices is."""
    starts, steps = curve[:-1], np.diff(curve, axis=0)
    lengths = np.maximum((steps**2).sum(axis=1), 1e-300)
    gaps = []
    for vertex in vertices[np.linspace(0, len(vertices) - 1, _SAMPLES).astype(int)]:
        along = np.clip(((vertex - starts) * steps).sum(axis=1) / lengths, 0, 1)
        gaps.append(np.hypot(*(starts + along[:, None] * steps - vertex).T).min())
    return float(max(gaps))


def _has_values(values: list[float], wanted: np.ndarray) -> bool:
    """Whether each wanted value, other than zero, has one of its own among `values`."""
    spare = np.array(values[: 10 * len(wanted)])
    for value in wanted[wanted != 0]:
        if not len(found := np.flatnonzero(np.isclose(spare, value, rtol=1e-4, atol=0))):
            return False
        spare = np.delete(spare, found[0])
    return True


def _is_histogram(bars: np.ndarray) -> bool:
    """Whether each bar touches the next."""
    starts, widths, lengths = bars.T
    touch = np.allclose((starts + widths)[:-1], starts[1:], rtol=0, atol=1e-6 * widths.max())
    return len(bars) > 2 and touch and bool((lengths >= 0).all() and lengths.any())


def _is_same_sample(bars: np.ndarray, wanted: np.ndarray) -> bool:
    """Whether both histograms could be of the same values, whatever their bins and scale."""
    if not _is_histogram(bars):
        return False
    return _fits_under(bars, wanted) and _fits_under(wanted, bars)


def _fits_under(bars: np.ndarray, other: np.ndarray) -> bool:
    """The share of values below each of `other`'s edges must be one that `bars` allows."""
    starts, widths, lengths = bars.T
    slack = 1e-6 * widths.max()
    shares, others = lengths / lengths.sum(), other[:, 2] / other[:, 2].sum()
    for edge, below in zip(other[:, 0] + other[:, 1], others.cumsum(), strict=True):
        least = shares[starts + widths <= edge - slack].sum()
        most = shares[starts < edge + slack].sum()
        if not least - 0.005 <= below <= most + 0.005:
            return False
    return True
