"""The conditions that a rule may put on one binned column, each with its price.

A price is the log of the number of conditions like it. Evidence has to outweigh that.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import permutations
from typing import NamedTuple

import numpy as np

from disjunct._arrays import Array, Floats, Ints
from disjunct.additive.bins import (
    MISSING_BIN,
    N_BINS,
    OTHER_BIN,
    Bins,
    apart_bins,
    ordinary_bins,
    special_bins,
)
from disjunct.additive.sample import Sample
from disjunct.rules.tables import LEAST_ROWS

# Neighbouring cuts are nearly the same test, so a column's cuts count as only a few.
MOST_DISTINCT_CUTS = 12
SCREENED_SHARES = (0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95)  # of the rows, below a cut
SLOPE_SHARES = (0.02, 0.25, 0.5, 0.75, 0.98)  # a slope runs between two of these
MOST_LISTED_LEVELS = 6  # a longer list cannot be read at a glance


@dataclass(frozen=True, eq=False)
class BinTest:
    """One condition. A slope gives none of a rule's points at `start`, and all from `end` on."""

    column: int
    by_bin: Floats  # the share of the points that each bin gets
    price: float
    start: float = np.nan
    end: float = np.nan

    @property
    def is_slope(self) -> bool:
        return not math.isnan(self.start)

    def way(self, bins: Bins) -> int:
        """1 if it comes true as its column rises, -1 if it ceases to be, and otherwise 0."""
        start, stop = bins.ordinary[self.column]
        if not bins.in_order[self.column] or start == stop:
            return 0
        return int(np.sign(self.by_bin[stop - 1] - self.by_bin[start]))


class Conjunction(NamedTuple):
    """Conditions on different columns, of which at most one is a slope."""

    tests: tuple[BinTest, ...]

    @property
    def columns(self) -> frozenset[int]:
        return frozenset(test.column for test in self.tests)

    @property
    def has_slope(self) -> bool:
        return any(test.is_slope for test in self.tests)

    def shares(self, cells: Array) -> Floats:
        """[row], from `cells[column, row]`."""
        shares = np.ones(cells.shape[1])
        for test in self.tests:
            shares *= test.by_bin.take(cells[test.column])
        return shares

    def price(self, n_columns: int) -> float:
        """For the choice of its columns among so many, and of the condition on each."""
        choices = math.comb(n_columns, len(self.tests))
        return math.log(choices) + sum(test.price for test in self.tests)

    def plus(self, test: BinTest) -> "Conjunction":
        return Conjunction((*self.tests, test))

    def without(self, column: int) -> "Conjunction":
        return Conjunction(tuple(test for test in self.tests if test.column != column))


class Menu:
    """The conditions on one column."""

    def __init__(self, sample: Sample, column: int) -> None:
        self.column = column
        self.bins = sample.bins
        self.counts = self.bins.counts[column]
        self.is_ordinary = ordinary_bins(self.bins, column)
        self.filled = np.flatnonzero(self.is_ordinary & (self.counts > 0))
        self.in_order = bool(self.bins.in_order[column])
        self.cut_price = math.log(min(MOST_DISTINCT_CUTS, max(1, len(self.filled) - 1)))

        apart = [each for each in apart_bins(self.bins, column) if self.counts[each] >= LEAST_ROWS]
        self.singles = [self._only(each, 0.0) for each in apart]
        if len(self.filled) == 3 and self.in_order:  # as the middle one of three years is
            self.singles.append(self._only(self.filled[1], self.cut_price))
        self.cuts = [self._from(each) for each in self.filled[1:]] if self.in_order else []
        self.slopes = self._slopes() if sample.may_slope(column) else []
        self._flat = [*self.singles, *self.cuts, *map(self.opposite, self.cuts)]
        if MISSING_BIN in apart:
            self._flat.append(self.opposite(self._only(MISSING_BIN, 0.0)))

    def flat(self, leads: Floats) -> list[BinTest]:
        """All that hold or do not. Levels go together if their `leads[bin]` are alike."""
        if self.in_order:
            return self._flat
        named = self.filled[self.filled != OTHER_BIN]
        ranked = named[np.argsort(leads[named], kind="stable")]
        sizes = range(1, min(MOST_LISTED_LEVELS + 1, len(self.filled)))
        lists = [self._levels(end) for size in sizes for end in (ranked[:size], ranked[-size:])]
        return [*self._flat, *lists, *map(self.opposite, lists)]

    def screened(self) -> list[BinTest]:
        """A few that stand for all in a first look. Their opposites would tell nothing more."""
        if not self.in_order:
            common = np.flatnonzero(self.is_ordinary & (self.counts >= LEAST_ROWS)).tolist()
            return [*self.singles, *(self._levels([each]) for each in common if each != OTHER_BIN)]
        if not self.cuts:
            return self.singles
        places = np.unique(self._places(SCREENED_SHARES))
        widest = sorted(self.slopes, key=lambda slope: slope.start - slope.end)[:1]
        return [*self.singles, *(self.cuts[place - 1] for place in places), *widest]

    def opposite(self, test: BinTest) -> BinTest:
        """Among the ordinary values; or, of a gap, any value."""
        whole = np.ones(N_BINS) if test.by_bin[MISSING_BIN] else self._every_value()
        return replace(test, by_bin=(whole - test.by_bin).clip(0), start=test.end, end=test.start)

    def can_oppose(self, test: BinTest) -> bool:
        """All values but a middle one or a code are not one condition."""
        return test not in self.singles or bool(test.by_bin[MISSING_BIN])

    def _every_value(self) -> Floats:
        """[bin]. On a scale, a level that training did not have is on neither side of a cut."""
        has_bin = self.is_ordinary.astype(np.float64)
        if self.in_order:
            has_bin[self.bins.sizes[self.column] :] = 0.0
        return has_bin

    def _only(self, index: int, price: float) -> BinTest:
        return BinTest(self.column, 1.0 * (np.arange(N_BINS) == index), price)

    def _from(self, index: int) -> BinTest:
        by_bin = self._every_value() * (np.arange(N_BINS) >= index)
        return BinTest(self.column, by_bin, self.cut_price)

    def _levels(self, listed: Ints | list[int]) -> BinTest:
        by_bin = np.zeros(N_BINS)
        by_bin[listed] = 1.0
        choices = math.comb(int(self.bins.n_levels[self.column]), len(listed))
        return BinTest(self.column, by_bin, math.log(choices))

    def _places(self, shares: Iterable[float]) -> Ints:
        """For each share of the rows, the place among the filled bins of the first above it."""
        below = np.cumsum(self.counts[self.filled]) / self.counts[self.filled].sum()
        return np.asarray((1 + np.searchsorted(below, list(shares))).clip(1, len(below) - 1))

    def _slopes(self) -> list[BinTest]:
        if len(self.filled) < 2 or special_bins(self.bins, self.column):  # a ramp takes in codes
            return []
        slopes = []
        corners = self.filled[np.unique(self._places(SLOPE_SHARES))].tolist()
        for first, last in permutations(corners, 2):
            if has_room_for_slope(first, last):
                start, end = self.bins.edges[self.column, [first, last]].tolist()
                by_bin = self._every_value() * along(self.bins.means[self.column], start, end)
                slopes.append(BinTest(self.column, by_bin, self.cut_price, start, end))
        return slopes


def has_room_for_slope(first_bin: int | Ints, last_bin: int | Ints) -> Array:
    """Over three values or fewer, it is plainer to give the points of each."""
    return np.abs(last_bin - first_bin) > 3


def along(values: Floats, start: float, end: float) -> Floats:
    """0 at `start`, and evenly more up to 1 at `end`."""
    inside = values.clip(min(start, end), max(start, end))
    return np.asarray((inside / 2 - start / 2) / (end / 2 - start / 2))  # halves cannot overflow
