"""The ramps on offer: a numeric column, straight between two knots and flat outside them."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from disjunct._arrays import Array, Floats
from disjunct.search.bins import MISSING_BIN, Bins

KNOTS = (0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98)  # as shares of the rows
_PAIRS = np.array(list(combinations(range(len(KNOTS)), 2)))


class Slope(NamedTuple):
    column: int
    low: float
    high: float
    gap: float  # the level that a gap gets: the mean of the other rows'


class Ramps:
    def __init__(self, bins: Bins, allowed: Array) -> None:
        self.bins, self.columns = bins, np.flatnonzero(allowed & (bins.sizes > 3))
        counts, means = bins.counts[self.columns, :MISSING_BIN], bins.means[self.columns]
        rows = counts.sum(axis=1, keepdims=True)
        below = (counts.cumsum(axis=1) - counts) / rows
        nearest = np.abs(below[:, None, :] - np.array(KNOTS)[:, None]).argmin(axis=2)
        nearest = np.minimum(nearest, bins.sizes[self.columns, None] - 1)
        edges = bins.edges[self.columns]
        with np.errstate(all="ignore"):
            # A first bin that holds one value, as a count's 0 does, can start a ramp.
            start = means[:, 0].round(9)
            edges[:, 0] = np.where(
                (start == start.round()) & (start < edges[:, 1]), start, edges[:, 1]
            )
            self.ends = np.take_along_axis(edges, nearest, axis=1)[:, _PAIRS]  # [column, ramp, 2]
            low, width = self.ends[:, :, :1], np.diff(self.ends)
            levels = np.clip((means[:, None, :] - low) / width, 0, 1)
        # [column, ramp, bin]. One with no slope to speak of is a plain rule, and left to the beam.
        levels = np.where((width > 0) & (width < 1e300), np.nan_to_num(levels), 0.0)
        is_sloped = ((levels[:, :, :MISSING_BIN] % 1 > 0) & (counts[:, None, :] > 0)).any(axis=2)
        levels[~is_sloped] = 0.0
        levels[:, :, MISSING_BIN] = (levels[:, :, :MISSING_BIN] * counts[:, None, :]).sum(
            axis=2
        ) / rows
        self.levels, self._squares = levels, levels**2

    def best(self, histograms: Array, ridge: float, count: int) -> list[tuple[Slope, Floats]]:
        """The best ramp of each of the best columns, with its level in every row."""
        if not len(self.columns):
            return []
        sums = histograms[self.columns, :, None]
        g, h = np.ascontiguousarray(sums["gradient"]), np.ascontiguousarray(sums["hessian"])
        spread = self._squares @ h - (self.levels @ h) ** 2 / h[0].sum()
        merit = ((self.levels @ g) ** 2 / (spread + ridge))[:, :, 0]
        found = []
        for place in np.argsort(-merit.max(axis=1), kind="stable")[:count]:
            ramp, column = merit[place].argmax(), int(self.columns[place])
            if merit[place, ramp] > 0:
                levels, (low, high) = self.levels[place, ramp], self.ends[place, ramp].tolist()
                slope = Slope(column, low, high, float(levels[MISSING_BIN]))
                found.append((slope, levels.take(self.bins.by_column[column])))
        return found
